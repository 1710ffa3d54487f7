package io.holdfast.chaos.load;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import java.util.List;

/** What a waiter asks for. */
public enum WaiterKind {
    PLAIN,
    FAIR,
    SHARED,
    /** A path of two levels, whose lower level is held. */
    PATH,

    /** Two names, of which the second is held. */
    NAMES;

    /** The lock that the waiter asks for, with the default lease. */
    public DistributedLock awaited(LockClient client, String name) {
        return switch (this) {
            case PLAIN, PATH -> held(client, name, LockOptions.defaults());
            case FAIR -> client.lock(name, LockOptions.defaults().withFair(true));
            case NAMES -> client.lockAll(List.of("before:" + name, name));
            case SHARED -> client.readWriteLock(name).read();
        };
    }

    /** The exclusive lock that keeps the waiter out. */
    DistributedLock held(LockClient client, String name, LockOptions options) {
        return client.lock(this == PATH ? LockPath.of(name, "child") : LockPath.of(name), options);
    }
}
