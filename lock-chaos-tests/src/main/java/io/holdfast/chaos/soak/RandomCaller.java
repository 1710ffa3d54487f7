package io.holdfast.chaos.soak;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.rig.ProtectedResource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Makes one thread's calls, chosen by its seed. If a call does something that the API does not allow, this throws. */
final class RandomCaller {
    private static final List<CallStyle> STYLES = List.of(CallStyle.values());

    /** Mostly the same, because a lock is passed inside a JVM only between equal leases. */
    private static final List<Lease> LEASES = List.of(
            Lease.renewing(Duration.ofMillis(600)),
            Lease.renewing(Duration.ofMillis(600)),
            Lease.renewing(Duration.ofMillis(600)),
            Lease.renewing(Duration.ofMillis(1_500)),
            Lease.fixed(Duration.ofMillis(250)),
            Lease.fixed(Duration.ofMillis(900)));

    private static final long CHECK_EVERY_NANOS = 20_000_000;
    private static final long REST_AFTER_OUTAGE_NANOS = 20_000_000;

    private final LockClient client;
    private final Map<SoakLockKind, Recorder> recorders;
    private final List<SoakLockKind> kinds;
    private final ProtectedResource resource;
    private final ScheduledExecutorService timer;
    private final SplittableRandom random;
    private final BooleanSupplier working;

    /** @param working a hold ends early once this is false */
    RandomCaller(
            LockClient client,
            Map<SoakLockKind, Recorder> recorders,
            ProtectedResource resource,
            ScheduledExecutorService timer,
            SplittableRandom random,
            BooleanSupplier working) {
        this.client = client;
        this.recorders = recorders;
        this.kinds = List.copyOf(recorders.keySet());
        this.resource = resource;
        this.timer = timer;
        this.random = random;
        this.working = working;
    }

    /** Holds for no longer than the work takes, and says whether it got the lock. */
    boolean quickCall() {
        int roll = random.nextInt(100);
        List<String> names =
                roll < 2 ? SoakNames.SLOW : roll < 4 ? SoakNames.LONG : roll < 32 ? SoakNames.HOT : SoakNames.SPREAD;
        return call(names, RandomChoice.one(LEASES, random), random.nextInt(1, 60), 0);
    }

    /** Waits long, and holds for up to two leases. */
    boolean slowCall() {
        return call(SoakNames.SLOW, RandomChoice.one(LEASES, random), random.nextInt(1, 1_500), random.nextDouble(2));
    }

    /** Holds for seconds, and so through whatever happens to the servers meanwhile. */
    boolean longCall(Duration leaseLength) {
        Lease lease = random.nextInt(4) == 0 ? Lease.fixed(leaseLength) : Lease.renewing(leaseLength);
        return call(SoakNames.LONG, lease, random.nextInt(1, 1_500), random.nextDouble(0.2, 1.2));
    }

    private boolean call(List<String> names, Lease lease, int waitMillis, double leasesHeld) {
        CallStyle style = RandomChoice.one(STYLES, random);
        SoakLockKind kind = random.nextInt(3) == 0 ? SoakLockKind.PLAIN : RandomChoice.one(kinds, random);
        LockChoice choice = new LockChoice(kind, kind.draw(names, random), lease);
        Attempt attempt = choice.record(recorders, random);
        try {
            Optional<LockHandle> granted =
                    style.acquire(choice.lockOf(client), Duration.ofMillis(waitMillis), random, timer);
            if (granted.isEmpty()) {
                attempt.busy();
                return false;
            }
            LockHandle handle = granted.get();
            attempt.acquired(handle.token(), handle::isHeld);
            long nanos = (long) (lease.duration().toNanos() * leasesHeld);
            Optional<Kept> kept = Optional.empty();
            try {
                if (style == CallStyle.REENTRANT && kind != SoakLockKind.SEMAPHORE) {
                    kept = reenter(choice, handle);
                }
                work(attempt, handle, choice.scope().shared(), nanos);
            } finally {
                attempt.releasing();
                // Recorded without a token, since it shares the outer hold's token, which is checked there.
                kept.ifPresent(inner -> inner.attempt().acquired(0, inner.handle()::isHeld));
                release(attempt, handle, style);
            }
            kept.ifPresent(inner -> holdOn(inner, nanos / 2));
            return true;
        } catch (InterruptedException | CancellationException disturbed) {
            attempt.failed(disturbed);
            return false;
        } catch (LockUnavailableException outage) {
            attempt.failed(outage);
            LockSupport.parkNanos(REST_AFTER_OUTAGE_NANOS);
            return false;
        } finally {
            Thread.interrupted();
        }
    }

    /** Enters the same lock again and leaves it. A writer may then take something narrower, which outlasts its hold. */
    private Optional<Kept> reenter(LockChoice choice, LockHandle outer) {
        enterAndLeave(choice, outer);
        return choice.kind()
                .narrower(choice.scope(), random)
                .flatMap(scope -> keep(new LockChoice(choice.kind(), scope, choice.lease()), outer));
    }

    /** A path below needs requests of its own, and may meet what a dead holder has left there. */
    private Optional<Kept> keep(LockChoice choice, LockHandle outer) {
        Attempt attempt = choice.record(recorders, random);
        try {
            Optional<LockHandle> inner = choice.lockOf(client).tryAcquire();
            inner.ifPresentOrElse(handle -> requireSameToken(outer, handle), attempt::busy);
            return inner.map(handle -> new Kept(attempt, handle));
        } catch (LockLostException | LockUnavailableException refused) {
            attempt.failed(refused);
            return Optional.empty();
        }
    }

    private void holdOn(Kept kept, long nanos) {
        holdFor(kept.attempt(), kept.handle(), nanos);
        kept.attempt().releasing();
        release(kept.attempt(), kept.handle(), CallStyle.BLOCKING);
    }

    private static void requireSameToken(LockHandle outer, LockHandle inner) {
        if (inner.token() != outer.token()) {
            throw new IllegalStateException("Re-entry into " + outer + " gave " + inner + ".");
        }
    }

    private void enterAndLeave(LockChoice choice, LockHandle outer) {
        Attempt attempt = choice.record(recorders, random);
        try (LockHandle inner = choice.lockOf(client).tryAcquire().orElse(null)) {
            if (inner == null) {
                attempt.selfBlocked();
            } else {
                requireSameToken(outer, inner);
                attempt.reentered();
            }
        } catch (LockLostException lost) {
            attempt.failed(lost);
        }
    }

    /** Writes even after a loss, as a careless holder would: the resource must then refuse its token. */
    private void work(Attempt attempt, LockHandle handle, boolean shared, long nanos) {
        // Most short holds skip the resource. Using it costs as much as the lock, and very short holds provoke races of
        // their own.
        OptionalLong read =
                !shared && (nanos > 0 || random.nextInt(3) == 0) ? resource.read(attempt) : OptionalLong.empty();
        if (nanos > 0) {
            holdFor(attempt, handle, nanos);
        }
        read.ifPresent(value -> resource.write(attempt, value));
    }

    private void holdFor(Attempt attempt, LockHandle handle, long nanos) {
        Thread.interrupted();
        handle.onLost(cause -> attempt.lost(cause.name()));
        long end = System.nanoTime() + nanos;
        while (attempt.check() && end - System.nanoTime() > 0 && working.getAsBoolean()) {
            LockSupport.parkNanos(CHECK_EVERY_NANOS);
            if (random.nextInt(40) == 0) {
                try {
                    handle.extend(RandomChoice.one(LEASES, random).duration());
                } catch (LockLostException | LockUnavailableException refused) {
                    attempt.check();
                }
            }
        }
    }

    private static void release(Attempt attempt, LockHandle handle, CallStyle style) {
        try {
            style.release(handle);
            attempt.released();
        } catch (LockLostException lost) {
            attempt.releaseFailed(lost);
        }
        if (handle.isHeld()) {
            throw new IllegalStateException(handle + " is held after its release.");
        }
    }

    private record Kept(Attempt attempt, LockHandle handle) {}
}
