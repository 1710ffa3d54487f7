package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Lease;
import io.holdfast.LockOptions;
import io.holdfast.internal.util.TimerThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** It needs the real timer, on whose one thread alarms can pile up. */
class RenewalAlarmTest {
    @Test
    void aRenewalGoesBeforeAlarmsThatFellDueEarlier() {
        PuppetBackend backend = new PuppetBackend();
        TimerThread timer = TimerThread.start("test");
        CompletableFuture<Void> timerBusy = new CompletableFuture<>();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        CompletableFuture<Integer> renewalsBefore = new CompletableFuture<>();
        try (Engine client = new Engine(
                backend,
                new ClientSettings(
                        "lock:", LockOptions.defaults(), List.of(), Duration.ZERO, request -> request, Tracing.DEFAULT),
                timer,
                new CallbackExecutors(Runnable::run, Runnable::run, Runnable::run, Runnable::run))) {
            timer.after(0, () -> {
                timerBusy.complete(null);
                resume.join();
            });
            timerBusy.join();
            timer.after(
                    0,
                    () -> renewalsBefore.complete(
                            backend.latest().extendedTokens.size()));
            backend.grantsFrom = 100;
            client.lock("held").tryAcquire().orElseThrow();
            // A re-entry under a longer lease is renewed at once, and a failed renewal sets the alarm for another.
            backend.failsExtensions = true;
            LockOptions longer = LockOptions.defaults().withLease(Lease.renewing(Duration.ofMinutes(1)));
            client.lock("held", longer).tryAcquire().orElseThrow();
            long retryAt = System.nanoTime() + Duration.ofSeconds(1).toNanos();

            try (TimerThread other = TimerThread.start("test")) {
                other.at(retryAt, () -> resume.complete(null));
                assertThat(renewalsBefore.join()).isGreaterThan(1);
            }
        } finally {
            resume.complete(null);
        }
    }
}
