package io.holdfast.internal.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockInfo;
import io.holdfast.LockPath;
import io.holdfast.internal.redlock.FakeMaster.Call;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.Possession;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RedlockHoldingTest extends RedlockFixture {
    @Test
    void aRenewalNeedsAMajorityAndThenTopsUpTheFreeMasters() {
        hold();
        CompletableFuture<Possession> renewal = ticket.extend(LEASE, 7);
        d.answer("extend", "gone");
        each(master -> master.answer("extend", "held 7"), a, b);
        assertThat(renewal).isNotDone();
        assertThat(d.pending()).isEmpty();

        c.answer("extend", "held 7");
        e.answer("extend", "gone");

        assertThat(renewal).isCompletedWithValue(Possession.HELD);
        for (FakeMaster free : List.of(d, e)) {
            Call topUp = free.take("extend");
            assertThat(topUp.argument(4)).isEqualTo("7");
            assertThat(topUp.argument(7))
                    .as("the process, which lets the script grant")
                    .contains("@");
        }
        assertThat(a.pending()).isEmpty();
    }

    @Test
    void aLockThatAMajorityHasLostIsNotHeldAndNotToppedUp() {
        hold();
        CompletableFuture<Possession> renewal = ticket.extend(LEASE, 7);
        each(master -> master.answer("extend", "held 7"), a, b);
        each(master -> master.answer("extend", "gone"), c, d, e);

        assertThat(renewal).isCompletedWithValue(Possession.NOT_HELD);
        assertThat(c.pending()).doesNotContain("extend");
    }

    @Test
    void aRenewalWithoutAMajorityEitherWayFails() {
        hold();
        CompletableFuture<Possession> renewal = ticket.extend(LEASE, 7);
        each(master -> master.answer("extend", "held 7"), a, b);
        each(master -> master.answer("extend", "gone"), c, d);
        e.take("extend").timeOut();

        assertThat(failureOf(renewal)).hasMessageContaining("2 of 5 masters extended it");
    }

    @Test
    void noTopUpFollowsARelease() {
        hold();
        ticket.extend(LEASE, 7);
        each(master -> master.answer("extend", "held 7"), a, b, c);
        ticket.release(CallMode.NON_BLOCKING);

        e.answer("extend", "gone");
        e.answer("release", "gone");

        assertThat(e.pending()).isEmpty();
    }

    @Test
    void aFailedReleaseIsRepeatedUntilTheMasterTakesIt() {
        hold();
        CompletableFuture<Possession> release = ticket.release(CallMode.NON_BLOCKING);
        each(master -> master.answer("release", "held"), a, b, c, d);
        assertThat(release).isCompletedWithValue(Possession.HELD);
        Call first = e.take("release");
        first.timeOut();

        clock.advance(PROBE_INTERVAL);
        e.take("time").timeOut();
        clock.advance(PROBE_INTERVAL);
        e.answer("time", "1 0");
        assertThat(e.answer("release", "held").owner()).isEqualTo(first.owner());

        clock.advance(TIMEOUT);
        assertThat(e.pending()).isEmpty();
    }

    @Test
    void aReleaseReportsALossOnlyIfAMajorityHadLostTheLock() {
        hold();
        CompletableFuture<Possession> release = ticket.release(CallMode.NON_BLOCKING);
        a.answer("release", "held");
        each(master -> master.answer("release", "gone"), b, c);
        assertThat(release).isNotDone();

        d.answer("release", "gone");

        assertThat(release).isCompletedWithValue(Possession.NOT_HELD);
    }

    @Test
    void aWaiterIsShownOnlyOnceAMajorityHasQueuedIt() {
        LockKey key = new LockKey("lock:", LockPath.of("invoice"));
        CompletableFuture<Optional<LockInfo>> shown = backend.inspect(key);

        each(master -> master.answer("inspect", "held 7 0 500 2 x 1 1@me"), a, b);
        c.answer("inspect", "held 7 0 500 1 x 1 1@me");

        assertThat(shown.getNow(null)).map(LockInfo::waiters).contains(1);
    }

    /** After a restart of the client a release is sent again, and need not wait for the first. */
    @Test
    void aReleaseThatItsRepetitionOvertakesReportsNoLoss() {
        hold();
        CompletableFuture<Possession> first = ticket.release(CallMode.NON_BLOCKING);
        List<Call> slow = all.stream().map(master -> master.take("release")).toList();
        backend.restart();

        ticket.release(CallMode.NON_BLOCKING);
        all.forEach(master -> master.answer("release", "held"));
        slow.forEach(call -> call.answer("gone"));
        all.stream().filter(master -> !master.pending().isEmpty()).forEach(master -> master.answer("inspect", "free"));

        assertThat(first).isCompletedWithValue(Possession.HELD);
        assertThat(ticket.release(CallMode.NON_BLOCKING)).isCompletedWithValue(Possession.HELD);
    }
}
