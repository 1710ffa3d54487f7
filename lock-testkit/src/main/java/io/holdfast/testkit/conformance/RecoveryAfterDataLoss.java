package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.Layout.CLUSTER;
import static io.holdfast.testkit.Layout.FIVE_MASTER;
import static io.holdfast.testkit.Layout.MASTER_REPLICA;
import static io.holdfast.testkit.Layout.SINGLE;
import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LossCause;
import io.holdfast.Topology;
import io.holdfast.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A master that is flushed or restarted gets its locks back from their holders, before anyone else can take them. */
interface RecoveryAfterDataLoss {
    @Slowest
    @Promise
    default void holdersKeepTheirLocksThroughAFlush(RedisFixture fixture) throws Exception {
        fixture.useOwnServers();
        LockClient alice = fixture.defaultClient();
        LockClient bob = fixture.client();
        HeldLocks held = HeldLocks.take(fixture, alice, bob);
        List<LockHandle> readers = new ArrayList<>();
        if (TestedKind.READ.isClaimedBy(getClass())) {
            readers.add(alice.readWriteLock(NAME).read().acquire(SOON));
            readers.add(bob.readWriteLock(NAME).read().acquire(SOON));
        }

        fixture.store().onMasters("FLUSHALL");

        held.assertKept();
        for (LockHandle reader : readers) {
            assertThat(bob.inspect(NAME)).map(LockInfo::token).contains(reader.token());
            reader.close();
        }
        held.assertPassedOn();
    }

    @Slowest
    @Promise
    default void minimumHoldIsWrittenBackAfterItsHandleHasClosed(RedisFixture fixture) throws Exception {
        fixture.useOwnServers();
        LockClient bob = fixture.client();
        LockHandle held =
                fixture.defaultClient().lock(NAME, MinimumHolds.heldFor(SOON)).acquire(SOON);
        held.close();

        fixture.store().onMasters("FLUSHALL");

        assertFree(bob.lock(fixture.nameBeside(NAME, "free")));
        assertThat(bob.inspect(NAME)).map(LockInfo::token).contains(held.token());
        assertThat(fixture.store().ttl(NAME)).isLessThan(SOON);
    }

    /** A master that is back before any failover wipes its replicas too. */
    @Slowest
    @PromiseOn({SINGLE, MASTER_REPLICA, CLUSTER})
    default void holdersKeepTheirLocksThroughARestartFromAnOldSnapshotAndAnEmptyOne(RedisFixture fixture)
            throws Exception {
        fixture.useOwnServers();
        fixture.setSentinelsDownAfter(LONG);
        RedisServer master = fixture.masterOf(NAME);
        LockClient alice = fixture.defaultClient();
        LockClient bob = fixture.client();
        LockClient departed = fixture.client();
        LockHandle stale = departed.lock(NAME, NON_REENTRANT).acquire(SOON);
        LockHandle closed =
                alice.lock(fixture.nameBeside(NAME, "closed"), NON_REENTRANT).acquire(SOON);
        master.saveSnapshot();
        stale.close();
        departed.close();
        LockHandle current = alice.lock(NAME, NON_REENTRANT).acquire(SOON);
        HeldLocks held = HeldLocks.take(fixture, alice, bob);
        closed.close();

        master.restart();

        held.assertKept();
        assertThat(bob.inspect(NAME)).map(LockInfo::token).contains(current.token());
        assertThat(assertFree(bob.lock(closed.name()))).isGreaterThan(closed.token());

        master.restartEmpty();

        held.assertKept();
        held.assertPassedOn();
        current.close();
        assertThat(assertFree(bob.lock(NAME))).isGreaterThan(current.token());
    }

    @Slowest
    @PromiseOn({SINGLE, CLUSTER})
    default void permitsAreWrittenBackPastTheCountAndRemoveNobody(RedisFixture fixture) throws Exception {
        assumeTrue(TestedKind.PERMIT.isClaimedBy(getClass()), "The backend claims no semaphores.");
        fixture.useOwnServers();
        LockClient alice = fixture.defaultClient();
        LockClient departed = fixture.client();
        DistributedLock semaphore = alice.semaphore(NAME, 2, renewing(LONG));
        LockHandle early = semaphore.acquire(SOON);
        LockHandle stale = departed.semaphore(NAME, 2, renewing(LONG)).acquire(SOON);
        fixture.masterOf(NAME).saveSnapshot();
        stale.close();
        departed.close();
        LockHandle late = semaphore.acquire(SOON);

        fixture.masterOf(NAME).restart();

        assertFree(alice.lock(fixture.nameBeside(NAME, "free")));
        assertThat(alice.inspect(NAME)).map(LockInfo::holders).contains(3);
        early.close();
        assertBusy(semaphore);
        late.close();
        assertThat(assertFree(semaphore)).isGreaterThan(late.token());
    }

    @Slow
    @Promise
    default void secondLossDuringARecoveryCostsNoLockAndNeedsNoMoreRights(RedisFixture fixture) throws Exception {
        fixture.useDefaultGrace();
        AclUser login = AclUser.withDocumentedRights(fixture);
        LockClient alice = fixture.client(login.on(fixture.deployment().topology()));
        LockHandle first = alice.lock(NAME).acquire(SOON);
        HeldLocks held = HeldLocks.take(fixture, alice, fixture.client(login.topology()));

        fixture.store().flush();
        until("a lock is written back", () -> fixture.store().isLocked(NAME));
        fixture.store().flush();

        held.assertKept();
        held.assertPassedOn();
        first.close();
        assertThat(login.denials()).isEmpty();
    }

    @Slow
    @Promise
    default void deleteAndForceReleaseStillFreeALockThatWasWrittenBack(RedisFixture fixture) throws Exception {
        fixture.useDefaultGrace();
        LockClient alice = fixture.defaultClient();
        LockClient bob = fixture.client();
        LockHandle deleted = alice.lock("deleted", NON_REENTRANT).acquire(SOON);
        LockHandle forced = alice.lock("forced", NON_REENTRANT).acquire(SOON);
        fixture.store().flush();
        for (LockHandle held : List.of(deleted, forced)) {
            assertFree(bob.lock(fixture.nameBeside(held.name(), "free")));
            assertBusy(bob.lock(held.name()));
        }

        fixture.store().delete("deleted");
        assertThat(bob.forceRelease("forced", forced.token())).isTrue();

        throughout(SHORT_LEASE, () -> assertThat(List.of("deleted", "forced")).noneMatch(fixture.store()::isLocked));
        for (LockHandle held : List.of(deleted, forced)) {
            assertThat(assertFree(bob.lock(held.name()))).isGreaterThan(held.token());
            assertLost(LossCause.REMOVED, held::close);
        }
    }

    @Slow
    @PromiseOn(FIVE_MASTER)
    default void flushOfOneMasterOfABareMajorityLetsNoSecondMajorityForm(RedisFixture fixture) throws Exception {
        fixture.useDefaultGrace();
        LockClient bob = fixture.connectedClient(fixture.topology());
        LockHandle held = OnFiveMasters.winOnlyTheFirstThree(fixture, fixture.defaultClient(), fixed(LONG));

        fixture.store().flush(fixture.deployment().masters().get(2));

        assertThat(bob.lock(NAME).tryAcquire(SAFE_LEASE)).isEmpty();
        assertThat(bob.inspect(NAME)).map(LockInfo::token).contains(held.token());
        held.close();
        assertThat(assertFree(bob.lock(NAME))).isGreaterThan(held.token());
    }

    @Slowest
    @PromiseOn(FIVE_MASTER)
    default void holderKeepsItsLockWhileARestartedMajorityIsOutOfTheVote(RedisFixture fixture) throws Exception {
        fixture.useOwnServers();
        Topology topology = fixture.topology().withMaxLease(SAFE_LEASE);
        LockHandle held =
                fixture.client(topology).lock(NAME, renewing(SAFE_LEASE)).acquire(SOON);
        LockClient bob = fixture.client(topology);
        CompletableFuture<LockHandle> waiting =
                bob.lock(NAME, renewing(SAFE_LEASE)).acquireAsync(LONG);

        fixture.deployment().masters().subList(0, 3).forEach(RedisServer::restartEmpty);

        bob.lock("free", renewing(SAFE_LEASE)).acquire(SOON).close();
        assertThat(waiting).isNotDone();
        held.close();
        assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
    }
}
