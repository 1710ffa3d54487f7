package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.KindChecks.assertBusy;
import static io.holdfast.testkit.conformance.KindChecks.assertFree;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.testkit.SlotMigration;

/** What the kinds of lock add to {@link OnMovingSlots}. */
interface KindsOnMovingSlots {
    @Slowest
    @Promise
    default void downgradeDuringAStalledMigrationKeepsTheReadLockRenewed(Stage stage) throws Exception {
        assumeTrue(Kind.READ.isClaimedBy(getClass()), "The backend claims no read-write locks.");
        stage.useOwnServers();
        DistributedReadWriteLock lock =
                stage.connectedClient(stage.wire().impatient()).readWriteLock(NAME, renewing(STURDY));
        LockHandle writing = lock.write().acquire(SOON);
        LockHandle reading = lock.read().acquire(SOON);
        SlotMigration migration = stage.beginMigration(NAME);
        migration.move(stage.prefix() + NAME);

        writing.close();
        throughout(STURDY.plus(MOMENT), reading::ensureHeld);
        migration.finish();

        LockClient bob = stage.client();
        assertFree(bob.readWriteLock(NAME).read());
        assertBusy(bob.lock(NAME));
        assertThatCode(reading::close).doesNotThrowAnyException();
    }
}
