package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.spi.LockBackend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An engine with no threads of its own: its clock, its backend and its callbacks all run on the test's. */
final class Rig {
    static final String NAME = "stock";

    final ManualScheduler clock = new ManualScheduler();
    final PuppetBackend backend = new PuppetBackend();
    final Engine client = engine(backend, clock);

    static Engine engine(LockBackend backend, ManualScheduler clock) {
        return new Engine(
                backend,
                new ClientSettings(
                        "lock:", LockOptions.defaults(), List.of(), Duration.ZERO, request -> request, Tracing.DEFAULT),
                clock,
                new CallbackExecutors(Runnable::run, Runnable::run, Runnable::run, Runnable::run));
    }

    static LockUnavailableException failure(Reason reason) {
        return new LockUnavailableException(reason, "planted", null);
    }

    CompletableFuture<LockHandle> ask(long waitMillis) {
        return ask(waitMillis, LockOptions.defaults());
    }

    CompletableFuture<LockHandle> ask(long waitMillis, LockOptions options) {
        return client.lock(NAME, options).acquireAsync(Duration.ofMillis(waitMillis));
    }

    /** A hold under token 100. */
    LockHandle hold(LockOptions options) {
        CompletableFuture<LockHandle> asked = ask(0, options);
        ticket().grant(100);
        return asked.getNow(null);
    }

    PuppetBackend.Puppet ticket() {
        return backend.latest();
    }

    /** What should not be there once every call has ended, or an empty text. */
    String leftovers() {
        String found = String.join(", ", backend.breaches);
        for (PuppetBackend.Puppet ticket : backend.tickets) {
            found += ticket.releases == 0 ? " a ticket that was never released" : "";
        }
        return found + (client.namesInUse() > 0 ? " a key state" : "") + (clock.alarmCount() > 0 ? " an alarm" : "");
    }
}
