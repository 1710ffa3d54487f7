package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.NAME;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import java.util.List;

/** The kinds of lock beyond the plain one. Each lock that is made here conflicts with the plain lock of its name. */
enum TestedKind {
    READ(ClaimsReadWriteLocks.class),
    PATH(ClaimsPaths.class),
    MULTI_NAME(ClaimsMultiNameLocks.class),
    FAIR(ClaimsFairLocks.class),
    PERMIT(ClaimsSemaphores.class);

    private final Class<?> claim;

    TestedKind(Class<?> claim) {
        this.claim = claim;
    }

    boolean isClaimedBy(Class<?> suite) {
        return claim.isAssignableFrom(suite);
    }

    /** Whether a blocking acquisition can belong to its thread. */
    boolean isReentrant() {
        return this != PERMIT;
    }

    DistributedLock lock(LockClient client, LockOptions options) {
        return lock(client, NAME, options);
    }

    DistributedLock lock(LockClient client, String name, LockOptions options) {
        return switch (this) {
            case READ -> client.readWriteLock(name, options).read();
            case PATH -> client.lock(LockPath.of(name, "north", "dock"), options);
            // One other name sorts first and one last, so a call that waits for this name has some keys and lacks
            // others.
            case MULTI_NAME -> client.lockAll(List.of(name + "-after", name, "a-" + name), options);
            case FAIR -> client.lock(name, options.withFair(true));
            case PERMIT -> client.semaphore(name, 3, options);
        };
    }
}
