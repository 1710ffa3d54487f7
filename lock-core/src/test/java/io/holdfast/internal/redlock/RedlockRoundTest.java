package io.holdfast.internal.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.redlock.FakeMaster.Call;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RedlockRoundTest extends RedlockFixture {
    @Test
    void aMajorityOfGrantsEndsTheRoundWithoutTheSlowMasters() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b);
        assertThat(attempt).isNotDone();

        c.vote("granted 7");

        assertThat(attempt).isCompletedWithValue(granted(7));
        assertThat(a.pending()).isEmpty();
    }

    @Test
    void aMajorityOfRefusalsEndsItToo() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("busy 500"), a, b, c);

        assertThat(attempt).isCompletedWithValueMatching(Attempt.Busy.class::isInstance);
    }

    @Test
    void afterSplitAnswersTheSlowMastersGetAQuarterOfTheTimeout() {
        CompletableFuture<Attempt> attempt = askAndQueue(1);
        a.vote("granted 7");
        each(master -> master.vote("busy 500"), b, c);

        clock.advance(TIMEOUT.dividedBy(4).minusMillis(1));
        assertThat(attempt).isNotDone();
        clock.advance(Duration.ofMillis(1));
        assertThat(attempt).isCompletedWithValueMatching(Attempt.Busy.class::isInstance);
    }

    @Test
    void aMinorityGrantIsGivenBackUnderANewOwnerId() {
        askAndQueue(1);
        String granted = a.vote("granted 7").owner();
        String refused = b.vote("busy 500").owner();
        each(master -> master.vote("busy 500"), c, d, e);

        Call giveBack = a.takeGrantBack();
        assertThat(giveBack.argument(11)).isEqualTo(granted);
        assertThat(giveBack.argument(6)).isEqualTo("stand-by");
        assertThat(giveBack.owner()).isNotEqualTo(granted);

        askAndQueue(2);
        assertThat(a.take("vote").owner()).isEqualTo(giveBack.owner());
        assertThat(b.take("vote").owner()).isEqualTo(refused);
    }

    @Test
    void aLateGrantIsGivenBackBeforeTheNextRoundReachesThatMaster() {
        askAndQueue(1);
        each(master -> master.vote("busy 500"), a, b, c);
        askAndQueue(2);
        assertThat(e.pending()).containsExactly("vote");

        e.vote("granted 7");
        assertThat(e.pending()).containsExactly("relay");
        e.takeGrantBack();

        assertThat(e.take("vote").argument(7)).isEqualTo("2");
    }

    @Test
    void tokensThatDifferAreReplacedByTheHighestBeforeTheGrant() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        a.vote("granted 7");
        b.vote("granted 9");
        c.vote("granted 7");

        each(master -> assertThat(master.answer("extend", "held 7").argument(4)).isEqualTo("9"), a, b);
        assertThat(attempt).isNotDone();
        c.answer("extend", "held 7");
        assertThat(attempt).isCompletedWithValue(granted(9));

        d.vote("granted 8");
        assertThat(d.take("extend").argument(4)).isEqualTo("9");
    }

    @Test
    void aTokenThatNoMajorityHasStoredIsNotGranted() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("busy 500"), d, e);
        each(master -> master.vote("granted 7"), a, b);
        c.vote("granted 9");

        each(master -> master.answer("extend", "held 7"), a, b);
        each(master -> master.answer("extend", "gone"), c, d, e);

        assertThat(failureOf(attempt)).hasMessageContaining("2 of 5 masters stored the token");
    }

    @Test
    void theProposedTokenIsTheMedianOfTheMastersClocks() {
        a.micros = 900_000_000;
        b.micros = 10;
        c.micros = 3000;
        d.micros = 4000;
        e.micros = 2000;
        hold();
        clock.advance(Duration.ofMillis(5));

        tryOnce(newTicket());

        assertThat(a.take("vote").argument(12)).startsWith("8000 ");
    }

    @Test
    void aTryWithSplitVotesIsContested() {
        CompletableFuture<Attempt> attempt = tryThatWinsTwoVotes();
        each(master -> master.answer("inspect", holder(7, "1@me")), a, b);
        each(master -> master.answer("inspect", holder(7, "2@rival")), c, d);
        e.answer("inspect", holder(7, "3@other"));

        assertThat(attempt).isCompletedWithValue(new Attempt.Contested());
    }

    @Test
    void aTryThatMeetsAHolderWithABareMajorityIsBusy() {
        CompletableFuture<Attempt> attempt = tryThatWinsTwoVotes();
        each(master -> master.answer("inspect", holder(5, "2@rival")), c, d, e);

        assertThat(attempt).isCompletedWithValueMatching(Attempt.Busy.class::isInstance);
    }

    private CompletableFuture<Attempt> tryThatWinsTwoVotes() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b);
        each(master -> master.vote("busy 500"), c, d, e);
        return attempt;
    }

    private static String holder(long token, String process) {
        return "held " + token + " 0 500 0 x 1 " + process;
    }

    @Test
    void aLevelHasPassedAnothersTokenOnlyIfOneMajorityGrantedBoth() {
        Ticket leaf = newTicket();
        tryOnce(ticket);
        tryOnce(leaf);
        each(master -> master.vote("granted 7"), a, b, c);
        e.vote("busy 500");
        Call late = d.take("vote");
        a.vote("granted 8");
        each(master -> master.vote("granted 9"), c, d, e);
        assertThat(ticket.hasPassedTokenOf(leaf)).isFalse();

        b.vote("granted 9");
        assertThat(ticket.hasPassedTokenOf(leaf))
                .as("with two masters in common")
                .isFalse();
        late.answer("granted 7 " + d.micros + " " + d.runId);
        assertThat(ticket.hasPassedTokenOf(leaf)).isTrue();

        ticket.extend(LEASE, 7);
        assertThat(ticket.hasPassedTokenOf(leaf))
                .as("once other masters may hold it")
                .isFalse();
    }
}
