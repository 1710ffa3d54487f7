package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockPath;
import io.holdfast.LossCause;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;

/** The promises that the client keeps for each kind of lock whatever the servers, so one layout is enough for them. */
interface EveryKindInTheClient {
    @Slow
    @EachKind
    default void anyKindEndsAtItsMaximumHold(Fixture fixture, TestedKind kind) throws Exception {
        LockHandle stuck = kind.lock(fixture.client(), renewing(LONG).withMaxHold(SHORT_LEASE))
                .acquire(SOON);

        LossRecorder.of(stuck).awaitOnly(LossCause.MAX_HOLD_REACHED);

        fixture.store().awaitNothingLeft();
        assertLost(LossCause.MAX_HOLD_REACHED, stuck::close);
    }

    @Slow
    @EachKind(reentrantOnly = true)
    default void anyKindEndsWithItsThread(Fixture fixture, TestedKind kind) throws Exception {
        DistributedLock lock = kind.lock(fixture.client(), renewing(SAFE_LEASE));

        LockHandle abandoned = fixture.inThread(() -> lock.acquire(SOON)).result();

        LossRecorder.of(abandoned).awaitOnly(LossCause.OWNER_DIED);
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @EachKind
    default void anyKindIsCarriedPastAFixedLeaseByExtending(Fixture fixture, TestedKind kind) throws Exception {
        LockClient alice = fixture.client();
        LockHandle held = kind.lock(alice, fixed(SAFE_LEASE)).acquire(SOON);

        held.extend(LONG);
        throughout(SAFE_LEASE.plus(SHORT_WAIT), held::ensureHeld);

        assertThat(held.remaining()).isGreaterThan(SOON);
        assertBusy(fixture.client().lock(NAME));
        assertThatCode(held::close).doesNotThrowAnyException();
    }

    @EachKind(reentrantOnly = true)
    default void anyKindIsReenteredWithoutRequestsAndHeldUntilTheLastClose(Fixture fixture, TestedKind kind)
            throws Exception {
        ClientLink link = fixture.link();
        DistributedLock lock = kind.lock(fixture.client(link.connect()), renewing(LONG));
        LockHandle outer = lock.acquire(SOON);

        link.cut();
        LockHandle inner = lock.tryAcquire().orElseThrow();
        outer.close();
        link.heal();

        assertThat(inner.token()).isEqualTo(outer.token());
        assertThat(fixture.closeInThread(inner).failure()).isInstanceOf(IllegalMonitorStateException.class);
        assertThat(inner.isHeld()).isTrue();
        assertBusy(fixture.client().lock(NAME));
        inner.close();
        fixture.store().awaitNothingLeft();
    }

    @EachKind
    default void anyKindWorksAsAStandardLock(Fixture fixture, TestedKind kind) {
        LockClient alice = fixture.client();
        Lock lock = kind.lock(alice, renewing(LONG)).asLock();

        lock.lock();
        try {
            assertBusy(fixture.client().lock(NAME));
        } finally {
            kind.lock(alice, renewing(LONG)).asLock().unlock();
        }

        fixture.store().awaitNothingLeft();
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    @EachKind
    default void listenersHearOneEventForEachCallOfAnyKind(Fixture fixture, TestedKind kind) throws Exception {
        EventRecorder events = new EventRecorder();
        DistributedLock lock = kind.lock(fixture.client(settings -> settings.listener(events)), renewing(LONG));
        LockHandle first = lock.acquire(SOON);
        if (kind.isReentrant()) {
            lock.acquire(SOON).close();
        }
        first.close();
        LockHandle second = lock.acquire(SOON);
        fixture.store().deleteAllLocks();
        assertLost(LossCause.REMOVED, second::close);
        events.await("lost " + lock.name() + " " + second.token() + " REMOVED");
        fixture.client().lock(NAME).acquire(SOON);
        assertThat(lock.tryAcquire(SHORT_WAIT)).isEmpty();

        events.await("timeout " + lock.name());
        assertThat(events.lines())
                .containsExactly(
                        "acquired " + lock.name() + " " + first.token(),
                        "released " + lock.name() + " " + first.token(),
                        "acquired " + lock.name() + " " + second.token(),
                        "lost " + lock.name() + " " + second.token() + " REMOVED",
                        "timeout " + lock.name());
    }

    @Slow
    @EachKind
    default void closingTheClientEndsHoldsAndWaitsOfAnyKind(Fixture fixture, TestedKind kind) throws Exception {
        LockClient alice = fixture.client();
        LockHandle taken = fixture.client().lock("taken").acquire(SOON);
        LockHandle held =
                kind.lock(alice, renewing(PROMPTLY).withReentrant(false)).acquire(SOON);
        LossRecorder losses = LossRecorder.of(held);
        CompletableFuture<LockHandle> waiting =
                kind.lock(alice, "taken", NON_REENTRANT).acquireAsync(LONG);
        letPass(SHORT_WAIT);

        alice.close();

        assertThat(failureOf(waiting)).isInstanceOf(IllegalStateException.class);
        losses.awaitOnly(LossCause.CLIENT_CLOSED);
        assertThat(held.isHeld()).isFalse();
        assertThat(fixture.store().isLocked(NAME)).isTrue();
        taken.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void pathsAndSetsPastTheirLimitsAreRefusedAtOnce(Fixture fixture) {
        LockClient alice = fixture.client();
        List<String> tooMany =
                IntStream.rangeClosed(0, 1000).mapToObj(Integer::toString).toList();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> LockPath.of(tooMany.subList(0, 17).toArray(String[]::new)))
                .withMessageContainingAll("16", "17");
        assertThatIllegalArgumentException().isThrownBy(LockPath::of).withMessageContaining("1 to 16");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LockPath.of("a", ""))
                .withMessageContaining("segment 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> alice.lockAll(tooMany))
                .withMessageContainingAll("1,000", "1001");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> alice.lockAll(List.of()))
                .withMessageContaining("at least one");
    }
}
