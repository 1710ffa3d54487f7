package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.LossCause;
import io.holdfast.internal.engine.PuppetBackend.Puppet;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MultiKeyAcquireTest {
    private static final LockOptions DEFAULTS = LockOptions.defaults();

    private final Rig rig = new Rig();

    @Test
    void whileItWaitsForANameItHoldsOnlyEarlierOnes() {
        askAll(5000, DEFAULTS, "c", "a", "b");
        for (long token = 100; token <= 200; token += 100) {
            ticket("a").grant(token);
            ticket("c").grant(token);
            ticket("b").busy();
        }

        assertThat(rig.backend.tickets)
                .filteredOn(ticket -> ticket.releases == 0)
                .map(ticket -> ticket.request.key().name() + " "
                        + ticket.request.lease().duration())
                .containsExactly("a PT2.5S", "b PT2.5S");
        assertThat(ticket("b").asks.get(0).patience()).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void aLongWaitKeepsItsPlaceButRenewsNoEarlierName() {
        CompletableFuture<LockHandle> asked = askAll(60_000, DEFAULTS, "a", "b");
        for (long token = 100; token <= 200; token += 100) {
            ticket("a").grant(token);
            ticket("b").busy();
        }

        rig.clock.advance(1000);

        assertThat(ticket("a").releases).isOne();
        assertThat(rig.backend.tickets).allMatch(ticket -> ticket.extendedMillis.isEmpty());
        ticket("b").grant(300);
        assertThat(asked).isNotDone();
        ticket("a").grant(301);
        assertThat(asked.getNow(null).token()).isEqualTo(301);
    }

    @Test
    void theCallReturnsOnlyWhenEveryNameHasTheHighestToken() {
        rig.backend.answersAmendments = false;
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b");
        ticket("a").grant(500);
        ticket("b").grant(100);

        assertThat(ticket("a").amendments).isEmpty();
        assertThat(ticket("b").amendments).containsExactly("EXCLUSIVE 500 30000");
        assertThat(asked).isNotDone();
        ticket("b").amendment.complete(Possession.HELD);
        assertThat(asked.getNow(null).token()).isEqualTo(500);
    }

    @Test
    void aNameWhoseTokenWasRaisedIsNotPassedOnUnderALowerOne() {
        LockHandle both = holdBoth(DEFAULTS);
        CompletableFuture<LockHandle> next = rig.client.lock("a").acquireAsync(Duration.ofSeconds(1));

        both.close();

        assertThat(next).isNotDone();
    }

    @Test
    void aNameThatIsLostBeforeTheLastIsTakenAgain() {
        rig.backend.answersAmendments = false;
        CompletableFuture<LockHandle> asked = askAll(5000, DEFAULTS, "a", "b");
        ticket("a").grant(100);
        ticket("b").grant(200);
        rig.backend.answersAmendments = true;
        rig.backend.grantsFrom = 300;

        ticket("a").amendment.complete(Possession.NOT_HELD);

        assertThat(asked.getNow(null).token()).isEqualTo(400);
        asked.join().close();
        assertThat(rig.leftovers()).isEmpty();
    }

    @Test
    void aTokenThatCannotBeStoredIsAnOutageAndLeavesNothing() {
        rig.backend.answersAmendments = false;
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b");
        ticket("a").grant(100);
        ticket("b").grant(200);

        ticket("a").amendment.completeExceptionally(Rig.failure(Reason.NOT_ACKNOWLEDGED));

        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockUnavailableException.class);
        assertThat(rig.leftovers()).isEmpty();
    }

    @Test
    void allItsStepsTogetherEndWithinOneCommandTimeoutOfTheWait() {
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b");
        rig.clock.advance(1500);
        ticket("a").grant(100);

        rig.clock.advance(500);

        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockUnavailableException.class);
        ticket("b").grant(200);
        assertThat(rig.leftovers()).isEmpty();
    }

    @Test
    void aTimeoutIsToldOnlyWhenTheOtherNamesAreBack() {
        rig.backend.answersReleases = false;
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b");
        ticket("a").grant(100);
        ticket("b").busy();
        ticket("b").release.complete(Possession.NOT_HELD);

        assertThat(asked).isNotDone();
        ticket("a").release.complete(Possession.HELD);
        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class);
    }

    @Test
    void aFixedLeaseIsRenewedOnlyUntilAllNamesAreHeld() {
        CompletableFuture<LockHandle> asked =
                askAll(20_000, DEFAULTS.withFair(true).withLease(Lease.fixed(Duration.ofSeconds(30))), "a", "b");
        ticket("a").grant(100);
        ticket("b").busy();
        ticket("a").grant(150);
        ticket("b").busy();
        rig.clock.advance(1000);
        ticket("a").extension.complete(Possession.HELD);
        ticket("b").grant(200);

        assertThat(asked.getNow(null).remaining()).isEqualTo(Duration.ofMillis(30_000 - 302));
        rig.clock.advance(30_000);
        assertThat(ticket("a").extendedMillis).as("one renewal, and two checks").containsExactly(2500L, 10L, 10L);
        assertThat(asked.join().isHeld()).isFalse();
    }

    @Test
    void freeNamesAreTakenUnderTheirFullLeaseAtOnce() {
        holdBoth(DEFAULTS);

        assertThat(rig.backend.tickets)
                .map(ticket -> ticket.request.lease())
                .containsExactly(DEFAULTS.lease(), DEFAULTS.lease());
    }

    @Test
    void ancestorsAreHeldOnlyBrieflyUntilThePathIsThere() {
        CompletableFuture<LockHandle> asked =
                rig.client.lock(LockPath.of("a", "b")).acquireAsync(Duration.ofSeconds(20));
        ticket("a").grant(100);

        assertThat(ticket("a").request.lease()).isEqualTo(Lease.renewing(Duration.ofMillis(2500)));
        ticket("a/b").grant(200);
        assertThat(asked.getNow(null).remaining()).isEqualTo(Duration.ofMillis(30_000 - 302));
    }

    @Test
    void aBriefRenewalThatIsAnsweredLateDoesNotCountForTheFullLease() {
        rig.backend.answersAmendments = false;
        CompletableFuture<LockHandle> asked =
                rig.client.lock(LockPath.of("a", "b")).acquireAsync(Duration.ofSeconds(20));
        ticket("a").grant(100);
        ticket("a/b").grant(200);
        ticket("a/b").amendment.complete(Possession.HELD);
        rig.clock.advance(1000);
        ticket("a").amendment.complete(Possession.HELD);

        ticket("a").extension.complete(Possession.HELD);

        rig.clock.advance(9000);
        ticket("a/b").extension.complete(Possession.HELD);
        assertThat(asked.getNow(null).remaining()).isEqualTo(Duration.ofMillis(20_000 - 302));
    }

    @Test
    void aPathWhoseAncestorIsLostCannotBeEnteredAgain() {
        rig.backend.grantsFrom = 100;
        DistributedLock path = rig.client.lock(LockPath.of("a", "b"));
        List<Throwable> refusals = new ArrayList<>();
        path.tryAcquire().orElseThrow().onLost(cause -> refusals.add(catchThrowable(path::tryAcquire)));
        rig.clock.advance(10_000);

        ticket("a").extension.complete(Possession.NOT_HELD);

        assertThat(refusals).singleElement().isInstanceOf(LockLostException.class);
    }

    @Test
    void aLostPathDoesNotBarItsThreadFromASibling() {
        rig.backend.grantsFrom = 100;
        LockHandle lost = rig.client.lock(LockPath.of("a", "b")).tryAcquire().orElseThrow();
        rig.clock.advance(10_000);

        ticket("a/b").extension.complete(Possession.NOT_HELD);

        assertThat(lost.isHeld()).isFalse();
        assertThat(rig.client.lock(LockPath.of("a", "c")).tryAcquire()).isPresent();
    }

    @Test
    void theReaderOfAChildIsRefusedItsParent() {
        rig.backend.grantsFrom = 100;
        rig.client.readWriteLock(LockPath.of("a", "b")).read().tryAcquire().orElseThrow();

        assertThatThrownBy(rig.client.readWriteLock("a").read()::tryAcquire)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("through a path below it");
    }

    @Test
    void oneLostNameIsToldOnceAndFreesTheOthers() {
        LockHandle both = holdBoth(DEFAULTS);
        List<LossCause> losses = new ArrayList<>();
        both.onLost(losses::add);
        rig.clock.advance(10_000);

        ticket("b").extension.complete(Possession.NOT_HELD);

        assertThat(losses).containsExactly(LossCause.REMOVED);
        assertThat(rig.leftovers()).isEmpty();
        assertThatThrownBy(both::close).isInstanceOf(LockLostException.class);
    }

    @Test
    void aNameThatItsThreadHoldsAnywayOutlivesTheLossOfAnother() {
        rig.backend.grantsFrom = 100;
        LockHandle outer = rig.client.lock("a").tryAcquire().orElseThrow();
        LockHandle both = rig.client.lockAll(List.of("a", "b")).tryAcquire().orElseThrow();
        rig.clock.advance(10_000);

        ticket("b").extension.complete(Possession.NOT_HELD);

        assertThat(both.isHeld()).isFalse();
        assertThat(outer.isHeld()).isTrue();
        outer.close();
        assertThat(rig.leftovers()).isEmpty();
    }

    private CompletableFuture<LockHandle> askAll(long waitMillis, LockOptions options, String... names) {
        return rig.client.lockAll(List.of(names), options).acquireAsync(Duration.ofMillis(waitMillis));
    }

    private LockHandle holdBoth(LockOptions options) {
        CompletableFuture<LockHandle> asked = askAll(0, options, "a", "b");
        ticket("a").grant(100);
        ticket("b").grant(200);
        return asked.getNow(null);
    }

    private Puppet ticket(String name) {
        return rig.backend.latest(name);
    }

    @Test
    void aTryTouchesNoOtherNameUnlessItGetsTheFirst() {
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b", "c");
        ticket("a").busy();

        assertThat(asked).isCompletedExceptionally();
        assertThat(rig.backend.tickets).hasSize(1);
    }

    @Test
    void aTryOutwaitsARivalThatGivesBackALaterName() {
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b", "c");
        ticket("a").grant(100);
        ticket("b").grant(101);
        ticket("c").busy();
        ticket("c").busy();
        ticket("c").handOver(1, 102);

        assertThat(asked.getNow(null).token()).isEqualTo(102);
    }

    @Test
    void theNamesOfATryShareOneTimeForBeingGivenBack() {
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS, "a", "b", "c", "d");
        ticket("a").grant(100);
        List.of("b", "c", "d", "b").forEach(name -> ticket(name).busy());
        rig.clock.advance(90);
        ticket("b").handOver(1, 101);
        List.of("c", "d", "c").forEach(name -> ticket(name).busy());

        rig.clock.advance(10);

        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class);
    }
}
