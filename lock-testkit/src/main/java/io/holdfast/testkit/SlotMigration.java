package io.holdfast.testkit;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Poll;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One slot on its way from one master to another, a step at a time, by the commands that {@code redis-cli} uses to
 * reshard. Until {@link #finish}, a request whose keys are not all at the source is answered with ASK or TRYAGAIN.
 */
public final class SlotMigration {
    private static final int KEYS_AT_ONCE = 100;

    private final Cluster cluster;
    private final int slot;
    private final RedisServer source;
    private final RedisServer target;

    private SlotMigration(Cluster cluster, int slot, RedisServer source, RedisServer target) {
        this.cluster = cluster;
        this.slot = slot;
        this.source = source;
        this.target = target;
    }

    static SlotMigration begin(Cluster cluster, int slot, RedisServer source, RedisServer target) {
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", ClusterNodes.id(source));
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", ClusterNodes.id(target));
        return new SlotMigration(cluster, slot, source, target);
    }

    public RedisServer source() {
        return source;
    }

    public RedisServer target() {
        return target;
    }

    /** Moves this key of the slot, if the source has it, and leaves the others behind. */
    public void move(String key) {
        migrate(List.of(key));
    }

    /** Moves every key that the source still has. It still owns the slot, and answers ASK. */
    public void moveAll() {
        for (List<?> keys = someKeysLeft(); !keys.isEmpty(); keys = someKeysLeft()) {
            migrate(keys);
        }
    }

    /** Moves what is left, gives the slot to the target, and waits until every node knows. The source answers MOVED. */
    public void finish() {
        moveAll();
        cluster.reassign(slot, source, target);
    }

    /** As bytes, since a lock's helper keys are not valid UTF-8. */
    private List<?> someKeysLeft() {
        return (List<?>) Objects.requireNonNull(source.callBytes("CLUSTER", "GETKEYSINSLOT", slot, KEYS_AT_ONCE));
    }

    private void migrate(List<?> keys) {
        List<Object> command =
                new ArrayList<>(List.of("MIGRATE", Loopback.HOST, target.port(), "", 0, Poll.PATIENCE.toMillis()));
        command.addAll(List.of("AUTH2", AdminClient.USER, AdminClient.PASSWORD, "KEYS"));
        command.addAll(keys);
        source.call(command.toArray());
    }
}
