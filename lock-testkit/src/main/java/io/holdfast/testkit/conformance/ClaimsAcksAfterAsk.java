package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.SlotMigration;

/**
 * Add this to a {@link ClusterConformance} test if the backend sends WAIT wherever an ASK has sent the script, so that a
 * holder which requires acks stays renewed through a migration of any length.
 */
public interface ClaimsAcksAfterAsk {
    @Slowest
    @Promise
    default void keyThatHasMovedAheadOfItsSlotIsAcknowledgedByTheTargetsReplica(Stage stage) throws Exception {
        stage.useOwnServers();
        LockHandle held = stage.client(stage.topology().withReplicaAcks(1))
                .lock(NAME, renewing(STURDY))
                .acquire(SOON);

        SlotMigration migration = stage.beginMigration(NAME);
        migration.moveAll();
        stage.deployment().holdReplication(stage.replicaOf(migration.source()));

        throughout(STURDY.plus(MOMENT), held::ensureHeld);
        assertThat(stage.redis().isStoredOn(migration.target(), NAME)).isTrue();
        assertThat(keyCount(stage.replicaOf(migration.target()))).isEqualTo(keyCount(migration.target()));
    }

    /** A replica of Redis 8 shows the keys of a slot that its master is still importing to no command but INFO. */
    private static String keyCount(RedisServer node) {
        return node.info("keyspace").getOrDefault("db0", "").replaceFirst(",.*", "");
    }
}
