package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a minimum hold means for renewals, and for the calls that follow it. */
class MinHoldTest {
    private final Rig rig = new Rig();

    @Test
    void aGrantThatTookMostOfItsLeaseIsRenewedInTime() {
        CompletableFuture<LockHandle> asked = rig.ask(
                5000,
                LockOptions.defaults()
                        .withLease(Lease.renewing(Duration.ofSeconds(1)))
                        .withMinHold(Duration.ofMillis(100)));
        rig.clock.advance(800);
        rig.ticket().grant(100);

        rig.clock.advance(150);

        assertThat(rig.ticket().extendedMillis).contains(1000L);
        assertThat(asked.join().isHeld()).isTrue();
    }

    /** Each path leaves a minimum hold on the parent that they share. */
    @Test
    void aCallIsNoMoreWorkAfterItsThreadHasLeftManyMinimumHolds() {
        rig.backend.grantsFrom = 100;
        long first = clockReadsToRunOnce("first");
        for (int order = 0; order < 100; order++) {
            clockReadsToRunOnce("order " + order);
        }

        assertThat(clockReadsToRunOnce("last")).isEqualTo(first);

        rig.clock.advance(61_000);
        assertThat(rig.leftovers()).isEmpty();
    }

    /** Every event of a key reads the clock. */
    private long clockReadsToRunOnce(String order) {
        long before = rig.clock.reads();
        int tickets = rig.backend.tickets.size();
        rig.client
                .lock(LockPath.of("orders", order), LockOptions.defaults().withMinHold(Duration.ofMinutes(1)))
                .tryAcquire()
                .orElseThrow()
                .closeAsync();
        rig.backend.tickets.stream().skip(tickets).forEach(ticket -> ticket.extension.complete(Possession.HELD));
        return rig.clock.reads() - before;
    }
}
