package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LeaderElection;
import io.holdfast.LeaderTask;
import io.holdfast.LockClient;
import io.holdfast.LockInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** One candidate leads at a time, and the lead passes on a stop, a loss, a failure and an outage. */
interface Elections {
    @Promise
    default void oneLeadsAndACleanStopHandsOverOnlyWhenItsTaskHasEnded(Fixture fixture) throws Exception {
        LockClient observer = fixture.client();
        RecordingLeader first = new RecordingLeader();
        LeaderElection alice = stand(fixture, fixture.client(), first);
        long firstToken = first.awaitTerm().token();
        RecordingLeader second = RecordingLeader.prompt();
        ClientLink link = fixture.link();
        LeaderElection bob = stand(fixture, fixture.client(link.connect()), second);
        until("the second candidate waits", link::hasWaiter);
        assertThat(observer.inspect(NAME)).map(LockInfo::token).contains(firstToken);
        assertThat(bob.leader()).map(LockInfo::token).contains(firstToken);
        assertThat(alice.isLeader()).isTrue();

        BackgroundCall<Boolean> closing = fixture.closeInThread(alice);
        first.awaitInterrupt();
        throughout(SHORT_WAIT, () -> assertThat(bob.isLeader()).isFalse());
        first.letEnd();

        assertThat(second.awaitTerm().token()).isGreaterThan(firstToken);
        assertThat(closing.result()).isTrue();
        assertThat(alice.isLeader()).isFalse();
        bob.close();
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @Promise
    default void lossInterruptsTheLeaderWhichStandsAgainOnceItsTaskHasEnded(Fixture fixture) throws Exception {
        RecordingLeader task = new RecordingLeader();
        LeaderElection alice = LeaderElection.start(fixture.client(), NAME, renewing(SAFE_LEASE), task);
        fixture.closeAfterwards(alice::close);
        long firstToken = task.awaitTerm().token();

        assertThat(fixture.client().forceRelease(NAME, firstToken)).isTrue();

        task.awaitInterrupt();
        throughout(
                SHORT_LEASE.plus(SHORT_WAIT), () -> assertThat(alice.isLeader()).isFalse());
        task.letEnd();
        assertThat(task.awaitTerm().token()).isGreaterThan(firstToken);
        throughout(SHORT_WAIT, () -> assertThat(alice.isLeader()).isTrue());
    }

    @Slow
    @Promise
    default void leaderThatIsCutOffIsInterruptedAndStandsAgainAfterTheOutage(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        RecordingLeader task = RecordingLeader.prompt();
        LeaderElection alice = LeaderElection.start(fixture.client(link.connect()), NAME, renewing(SAFE_LEASE), task);
        fixture.closeAfterwards(alice::close);
        long firstToken = task.awaitTerm().token();

        link.cut();
        task.awaitInterrupt();
        throughout(
                SHORT_LEASE.plus(SHORT_WAIT), () -> assertThat(alice.isLeader()).isFalse());
        link.heal();

        assertThat(task.awaitTerm().token()).isGreaterThan(firstToken);
    }

    @Slow
    @Promise
    default void taskThatReturnsOrThrowsResignsAndStandsAgainAfterAPause(Fixture fixture) throws Exception {
        List<Long> terms = new CopyOnWriteArrayList<>();
        long start = System.nanoTime();
        stand(fixture, fixture.client(), leadership -> {
            terms.add(leadership.token());
            if (terms.size() == 1) {
                throw new StackOverflowError("planted");
            }
            Thread.currentThread().interrupt();
        });

        until("the third term", () -> terms.size() >= 3);

        assertThat(since(start)).isGreaterThan(Duration.ofSeconds(2));
        assertThat(terms).isSorted().doesNotHaveDuplicates();
    }

    @Promise
    default void electionEndsWithItsClientOrFromItsOwnTask(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        RecordingLeader task = RecordingLeader.prompt();
        stand(fixture, alice, task);
        task.awaitTerm();
        Thread leading = alice.holds().get(0).thread();
        CompletableFuture<LeaderElection> own = new CompletableFuture<>();
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        own.complete(LeaderElection.start(alice, "own", leadership -> {
            own.get().close();
            closed.complete(true);
        }));
        resultOf(closed);

        alice.close();

        task.awaitInterrupt();
        until("the election's thread ends", () -> !leading.isAlive());
    }

    /** The lease is long, so that its end explains no hand-over. */
    private static LeaderElection stand(Fixture fixture, LockClient client, LeaderTask task) {
        LeaderElection election = LeaderElection.start(client, NAME, renewing(LONG), task);
        fixture.closeAfterwards(election::close);
        return election;
    }
}
