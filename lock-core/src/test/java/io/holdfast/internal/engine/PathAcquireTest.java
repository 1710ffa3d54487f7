package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.engine.PuppetBackend.Puppet;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A path's levels are tried together. */
class PathAcquireTest {
    private static final LockPath PATH = LockPath.of("a", "b", "c");
    private static final LockOptions DEFAULTS = LockOptions.defaults();

    private final Rig rig = new Rig();

    @BeforeEach
    void leaveAmendmentsUnanswered() {
        rig.backend.sharesTokens = true;
        rig.backend.answersAmendments = false;
    }

    @Test
    void aFreePathIsGrantedByItsFirstAnswers() {
        CompletableFuture<LockHandle> asked = ask(60_000, DEFAULTS);
        assertThat(unreleased()).containsExactly("a", "a/b", "a/b/c");
        assertThat(rig.backend.tickets).allSatisfy(ticket -> {
            assertThat(ticket.asks.get(0).patience()).isZero();
            assertThat(ticket.request.lease().duration()).isEqualTo(Duration.ofMillis(2500));
        });

        grant(100, 101, 102);

        assertThat(asked.getNow(null).token()).isEqualTo(102);
        assertThat(asked.join().remaining()).isLessThan(Duration.ofMillis(2500));
        assertThat(ticket("a").amendments).containsExactly("INTENT_EXCLUSIVE 102 30000");
        confirm();
        assertThat(asked.join().remaining()).isEqualTo(Duration.ofMillis(30_000 - 302));
    }

    @Test
    void aRenewalMakesUpForAnAmendmentThatFailed() {
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS);
        grant(100, 101, 102);

        ticket("a").amendment.completeExceptionally(Rig.failure(Reason.UNREACHABLE));
        rig.clock.advance(900);

        assertThat(asked.getNow(null).isHeld()).isTrue();
        assertThat(ticket("a").extendedMillis).containsExactly(30_000L);
        assertThat(ticket("a").extendedTokens).containsExactly(102L);
    }

    @Test
    void enteringAgainBeforeTheAmendmentsAreAnsweredSendsNothing() {
        rig.backend.grantsFrom = 100;
        LockHandle outer = rig.client.lock(PATH).tryAcquire().orElseThrow();

        assertThat(rig.client.lock(PATH).tryAcquire()).map(LockHandle::token).contains(outer.token());

        assertThat(rig.backend.tickets).hasSize(3).allMatch(ticket -> ticket.amendments.size() == 1);
    }

    @Test
    void withACounterForEachKeyTheCallWaitsForTheAmendments() {
        rig.backend.sharesTokens = false;
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS);
        grant(100, 101, 102);

        assertWaitsForTheAmendments(asked);
    }

    @Test
    void soDoesOneWhoseOwnKeyHasALowerToken() {
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS);
        grant(102, 101, 100);

        assertWaitsForTheAmendments(asked);
    }

    @Test
    void soDoesOneWithAFixedLease() {
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS.withLease(Lease.fixed(Duration.ofSeconds(30))));
        grant(100, 101, 102);

        assertWaitsForTheAmendments(asked);
    }

    @Test
    void soDoesOneWhoseGrantsCameTooLateToBeRenewed() {
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS);
        rig.clock.advance(1300);
        grant(100, 101, 102);

        assertWaitsForTheAmendments(asked);
    }

    @Test
    void whileItWaitsForALevelItHoldsNoneBelow() {
        ask(5000, DEFAULTS);
        ticket("a").grant(100);
        ticket("a/b").busy();
        ticket("a/b/c").grant(101);

        assertThat(unreleased()).containsExactly("a", "a/b");
        assertThat(ticket("a/b").asks.get(0).patience()).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void aWritersTryOfABusyPathEndsAtOnce() {
        CompletableFuture<LockHandle> asked = ask(0, DEFAULTS);
        refuseTheLeaf();

        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class);
        assertThat(unreleased()).isEmpty();
    }

    @Test
    void aReadersTryOutwaitsAWriterThatWasRefusedAnAncestor() {
        CompletableFuture<LockHandle> asked =
                rig.client.readWriteLock(PATH).read().acquireAsync(Duration.ZERO);
        refuseTheLeaf();

        ticket("a/b/c").busy();
        ticket("a/b/c").handOver(1, 102);

        assertThat(asked.getNow(null).token()).isEqualTo(102);
    }

    @Test
    void aLongWaitKeepsItsPlaceButRenewsNoAncestor() {
        CompletableFuture<LockHandle> asked = ask(60_000, DEFAULTS);
        refuseTheLeaf();

        rig.clock.advance(1000);

        assertThat(unreleased()).containsExactly("a/b/c");
        assertThat(rig.backend.tickets).allMatch(ticket -> ticket.extendedMillis.isEmpty());
        ticket("a/b/c").grant(200);
        assertThat(asked).isNotDone();
        ticket("a").grant(201);
        ticket("a/b").grant(202);
        confirm();
        assertThat(asked.getNow(null).token()).isEqualTo(202);
    }

    @Test
    void afterATurnThatItCouldNotUseItKeepsItsAncestorsLonger() {
        ask(60_000, DEFAULTS);
        refuseTheLeaf();
        rig.clock.advance(1000);
        ticket("a/b/c").grant(200);
        ticket("a").busy();
        ticket("a/b").grant(201);
        assertThat(unreleased()).as("while it waits for the root").containsExactly("a");
        ticket("a").grant(300);
        ticket("a/b").grant(301);
        ticket("a/b/c").busy();

        rig.clock.advance(1600);
        assertThat(unreleased()).containsExactly("a", "a/b", "a/b/c");
        rig.clock.advance(200);
        assertThat(unreleased()).containsExactly("a/b/c");
    }

    @Test
    void aFairPathKeepsItsAncestorsSoThatNoLaterCallerPassesThere() {
        ask(60_000, DEFAULTS.withFair(true));
        refuseTheLeaf();

        rig.clock.advance(1000);

        assertThat(unreleased()).containsExactly("a", "a/b", "a/b/c");
    }

    private CompletableFuture<LockHandle> ask(long waitMillis, LockOptions options) {
        return rig.client.lock(PATH, options).acquireAsync(Duration.ofMillis(waitMillis));
    }

    private void grant(long root, long middle, long leaf) {
        ticket("a").grant(root);
        ticket("a/b").grant(middle);
        ticket("a/b/c").grant(leaf);
    }

    private void refuseTheLeaf() {
        ticket("a").grant(100);
        ticket("a/b").grant(101);
        ticket("a/b/c").busy();
    }

    private void confirm() {
        List.of("a", "a/b", "a/b/c").forEach(name -> ticket(name).amendment.complete(Possession.HELD));
    }

    private void assertWaitsForTheAmendments(CompletableFuture<LockHandle> asked) {
        assertThat(asked).isNotDone();
        confirm();
        assertThat(asked.getNow(null).token()).isEqualTo(102);
    }

    private List<String> unreleased() {
        return rig.backend.tickets.stream()
                .filter(ticket -> ticket.releases == 0)
                .map(ticket -> ticket.request.key().name())
                .toList();
    }

    private Puppet ticket(String name) {
        return rig.backend.latest(name);
    }
}
