package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.RequestWindow.SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.PuppetBackend.Puppet;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A flood of calls puts only a bounded number of requests ahead of a renewal. */
class TakingTurnsTest {
    private final Rig rig = new Rig();

    @Test
    void anAnswerLetsOneMoreAskIn() {
        flood(SIZE + 10, 60_000);
        assertThat(asksInFlight()).isEqualTo(SIZE);

        answerOne();

        assertThat(asksInFlight()).isEqualTo(SIZE);
        assertThat(rig.backend.latest("flood" + SIZE).asks).hasSize(1);
    }

    @Test
    void aHolderRenewsAndReleasesThroughAFlood() {
        LockHandle held = rig.hold(LockOptions.defaults());
        Puppet ticket = rig.ticket();
        flood(2 * SIZE, 60_000);

        rig.clock.advance(10_000);
        held.close();

        assertThat(ticket.extendedTokens).containsExactly(100L);
        assertThat(ticket.releases).isOne();
    }

    @Test
    void aLeaseCountsFromTheTurnAndNotFromTheCall() {
        flood(SIZE, 60_000);
        CompletableFuture<LockHandle> asked = rig.ask(60_000);
        rig.clock.advance(400);

        answerOne();
        rig.ticket().grant(7);

        assertThat(asked.getNow(null).remaining()).isEqualTo(Duration.ofMillis(30_000 - 302));
    }

    @Test
    void aSingleTryGoesAheadOfPatientCalls() {
        flood(2 * SIZE, 60_000);
        rig.ask(0);

        answerOne();

        assertThat(rig.ticket().asks).hasSize(1);
    }

    @Test
    void aTryThatIsAboutToFailGivesWayToOneThatCanUseAnAnswer() {
        flood(SIZE, 60_000);
        ask("old", 0);
        rig.clock.advance(1500);
        ask("new", 0);

        answerOne();

        assertThat(rig.backend.latest("old").asks).isEmpty();
        assertThat(rig.backend.latest("new").asks).hasSize(1);
    }

    @Test
    void aWokenWaiterDoesNotWaitBehindAFloodButARoutineAskDoes() {
        rig.ask(60_000);
        Puppet ticket = rig.ticket();
        ticket.busy();
        flood(SIZE, 60_000);
        rig.clock.advance(666);
        ask("later", 60_000);

        answerOne();
        assertThat(rig.backend.latest("later").asks).hasSize(1);
        assertThat(ticket.asks).hasSize(1);

        ticket.listener.wake(Duration.ZERO);
        assertThat(ticket.asks).hasSize(2);
    }

    @Test
    void aCallThatHoldsAKeyAsksForItsNextAheadOfWokenWaiters() {
        rig.client.lockAll(List.of("a", "b")).acquireAsync(Duration.ofMinutes(1));
        Puppet first = rig.ticket();
        refusedWaiters(3 * SIZE);
        rig.backend.tickets.stream().skip(1).toList().forEach(each -> each.listener.wake(Duration.ZERO));

        first.grant(7);
        rig.clock.advance(0);

        assertThat(rig.backend.latest("b").asks).hasSize(1);
    }

    @Test
    void aCallThatNeverGotItsTurnIsNotToldThatTheLockIsBusy() {
        flood(SIZE, 60_000);
        CompletableFuture<LockHandle> asked = rig.ask(0);

        rig.clock.advance(2000);

        assertThatThrownBy(() -> asked.getNow(null))
                .cause()
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageContaining("too many unanswered requests");
    }

    @Test
    void waitersThatTimeOutTogetherLeaveTheirQueuesAWindowAtATime() {
        LockHandle held = rig.hold(LockOptions.defaults());
        Puppet holder = rig.ticket();
        rig.backend.answersReleases = false;
        List<CompletableFuture<LockHandle>> calls = refusedWaiters(3 * SIZE);

        rig.clock.advance(500);
        assertThat(rig.backend.tickets).filteredOn(each -> each.releases > 0).hasSize(SIZE);
        held.closeAsync();
        assertThat(holder.releases).isOne();

        rig.backend.answersReleases = true;
        rig.backend.tickets.stream()
                .filter(each -> each.releases > 0)
                .forEach(each -> each.release.complete(Possession.HELD));
        rig.clock.advance(0);
        assertThat(calls)
                .allSatisfy(call ->
                        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class));
        assertThat(rig.leftovers()).isEmpty();
    }

    @Test
    void aCloseWaitsForItsTurnNoLongerThanForAnAnswer() {
        rig.backend.grantsFrom = 100;
        List<CompletableFuture<LockHandle>> holds = flood(2 * SIZE + 1, 0);
        rig.backend.answersReleases = false;
        List<CompletableFuture<Void>> closes =
                holds.stream().map(held -> held.join().closeAsync()).toList();
        assertThat(rig.ticket().releases).isZero();

        rig.clock.advance(2000);

        assertThat(closes.get(2 * SIZE)).isCompleted();
    }

    @Test
    void requestsThatHangDoNotStopTheOthersForGood() {
        flood(SIZE, 60_000);
        rig.ask(60_000);
        rig.clock.advance(499);
        rig.client.supervisor().poll();
        assertThat(rig.ticket().asks).isEmpty();

        rig.clock.advance(1);
        rig.client.supervisor().poll();

        assertThat(rig.ticket().asks).hasSize(1);
    }

    @Test
    void aRestartForgetsTheTurnsAndTheirLateAnswersMakeNoRoom() {
        flood(SIZE + 10, 60_000);
        List<Puppet> before = List.copyOf(rig.backend.tickets.subList(0, SIZE));

        rig.client.supervisor().restart();
        before.forEach(Puppet::busy);
        rig.clock.advance(0);

        assertThat(asksInFlight()).isEqualTo(SIZE);
    }

    @Test
    void aWakeUpDuringAnAskOutlastsItsAnswer() {
        rig.ask(60_000);
        rig.ticket().listener.wake(Duration.ofMillis(300));
        rig.ticket().attempt.complete(new Attempt.Busy(Duration.ofHours(1)));

        rig.clock.advance(300);

        assertThat(rig.ticket().asks).hasSize(2);
    }

    @Test
    void theBackendHearsOfAMorePatientWaiterByTheEndOfTheWaitThatItKnows() {
        rig.ask(500);
        rig.ticket().attempt.complete(new Attempt.Busy(Duration.ofHours(1)));
        rig.ask(60_000);

        rig.clock.advance(500);

        assertThat(rig.ticket().asks).map(ask -> ask.patience().toMillis()).containsExactly(500L, 59_500L);
    }

    @Test
    void theWaitersOfAKeyShareOneAlarm() {
        IntStream.range(0, 1000).forEach(index -> rig.ask(60_000 + index));
        rig.ticket().attempt.complete(new Attempt.Busy(Duration.ofHours(1)));

        rig.clock.advance(59_000);

        assertThat(rig.clock.alarmsEverSet()).isOne();
    }

    private List<CompletableFuture<LockHandle>> flood(int calls, long waitMillis) {
        return IntStream.range(0, calls)
                .mapToObj(index -> ask("flood" + index, waitMillis))
                .toList();
    }

    private List<CompletableFuture<LockHandle>> refusedWaiters(int calls) {
        return IntStream.range(0, calls)
                .mapToObj(index -> {
                    CompletableFuture<LockHandle> call = ask("busy" + index, 500);
                    rig.ticket().busy();
                    return call;
                })
                .toList();
    }

    private CompletableFuture<LockHandle> ask(String name, long waitMillis) {
        return rig.client.lock(name).acquireAsync(Duration.ofMillis(waitMillis));
    }

    private void answerOne() {
        rig.backend.latest("flood0").busy();
        rig.clock.advance(0);
    }

    private long asksInFlight() {
        return rig.backend.tickets.stream()
                .filter(ticket -> ticket.attempt != null && !ticket.attempt.isDone())
                .count();
    }
}
