package io.holdfast.internal.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.NodeException.Kind;
import io.holdfast.internal.redlock.FakeMaster.Call;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RedlockFailureTest extends RedlockFixture {
    @Test
    void aMasterThatHasFailedIsSkippedUntilAProbeReachesIt() {
        tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b, c, d);
        e.take("vote").timeOut();

        tryOnce(newTicket());
        assertThat(d.pending()).containsExactly("vote");
        assertThat(e.pending()).isEmpty();

        clock.advance(PROBE_INTERVAL);
        e.answer("time", "1 0");
        tryOnce(newTicket());
        assertThat(e.pending()).containsExactly("vote");
    }

    @Test
    void aMasterThatIsSilentForAQuarterOfTheTimeoutIsSkipped() {
        tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b, c, d);
        clock.advance(TIMEOUT.dividedBy(4));

        tryOnce(newTicket());

        assertThat(d.pending()).containsExactly("vote");
        assertThat(e.pending()).as("only the first round's call").containsExactly("vote");
    }

    @Test
    void noMasterIsSkippedIfTheRestAreNoMajority() {
        tryOnce(ticket);
        each(master -> master.vote("busy 500"), a, b);
        each(master -> master.take("vote").timeOut(), c, d, e);

        tryOnce(newTicket());

        all.forEach(master -> assertThat(master.pending()).containsExactly("vote"));
    }

    @Test
    void aServerThatIsListedTwiceVotesOnce() {
        b.runId = a.runId;
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b, c);
        each(master -> master.take("vote").timeOut(), d, e);

        assertThat(failureOf(attempt)).hasMessageContaining("a:6379 and b:6379 are the same server");
    }

    @Test
    void tooFewAnswersAreNoQuorumAndTheSilentMastersAreNamed() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b);
        c.take("vote").timeOut();
        clock.advance(TIMEOUT.dividedBy(2));
        assertThat(attempt).isNotDone();

        clock.advance(TIMEOUT);

        assertThat(failureOf(attempt).reason()).isEqualTo(Reason.NO_QUORUM);
        assertThat(failureOf(attempt))
                .hasMessageContainingAll("\"invoice\"", "2 of 5 masters answered", "c:6379", "d:6379", "e:6379")
                .hasMessageNotContaining("a:6379");
    }

    @Test
    void anErrorThatAMajoritySharesIsTheReason() {
        assertThat(reasonAfter("OOM", "OOM", "OOM")).isEqualTo(Reason.OUT_OF_MEMORY);
    }

    @Test
    void anErrorOfAMinorityIsNotTheReason() {
        assertThat(reasonAfter("OOM", "OOM", "LOADING")).isEqualTo(Reason.NO_QUORUM);
    }

    @Test
    void anUnreachableMajorityIsNoQuorum() {
        assertThat(reasonAfter("LOADING", "LOADING", "LOADING")).isEqualTo(Reason.NO_QUORUM);
    }

    @Test
    void aRecoveryWhoseEndWouldMakeAMajorityIsTheReason() {
        assertThat(reasonAfter("RESTARTED", "LOADING", "LOADING")).isEqualTo(Reason.RECOVERING);
    }

    /** Two masters grant, and the other three answer with these errors. */
    private Reason reasonAfter(String first, String second, String third) {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        each(master -> master.vote("granted 7"), a, b);
        c.take("vote").fail(Kind.REFUSED, first);
        d.take("vote").fail(Kind.REFUSED, second);
        e.take("vote").fail(Kind.REFUSED, third);
        return failureOf(attempt).reason();
    }

    /** After a restart of the client, a ticket is released while its round may still go on. */
    @Test
    void aRoundThatOutlivesItsTicketAsksForNothingMore() {
        tryOnce(newTicket());
        each(master -> master.vote("busy 500"), a, b, c, d);
        e.take("vote").timeOut();
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        List<Call> votes =
                Stream.of(a, b, c, d).map(master -> master.take("vote")).toList();
        backend.restart();

        ticket.release(CallMode.NON_BLOCKING);
        each(master -> master.answer("release", "held"), a, b, c, d);
        votes.forEach(vote -> vote.fail(NodeException.Kind.REFUSED, "RESTARTED"));

        all.forEach(master -> assertThat(master.pending()).doesNotContain("vote"));
        assertThat(attempt).isCompletedExceptionally();
    }
}
