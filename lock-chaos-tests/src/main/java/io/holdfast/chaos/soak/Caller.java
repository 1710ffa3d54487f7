package io.holdfast.chaos.soak;

import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.rig.ProtectedResource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;

/** One thread's calls, chosen by its seed. What the API does not allow a call to do is thrown. */
final class Caller {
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
    private final Recorder recorder;
    private final ProtectedResource resource;
    private final ScheduledExecutorService timer;
    private final SplittableRandom dice;

    Caller(
            LockClient client,
            Recorder recorder,
            ProtectedResource resource,
            ScheduledExecutorService timer,
            SplittableRandom dice) {
        this.client = client;
        this.recorder = recorder;
        this.resource = resource;
        this.timer = timer;
        this.dice = dice;
    }

    /** Holds for no longer than the work takes, and says whether it got the lock. */
    boolean quickCall() {
        int roll = dice.nextInt(100);
        List<String> names = roll < 2 ? Names.SLOW : roll < 30 ? Names.HOT : Names.SPREAD;
        return call(Dice.one(names, dice), Dice.one(STYLES, dice), dice.nextInt(1, 60), 0);
    }

    /** Waits long, and holds for up to two leases. */
    boolean slowCall() {
        return call(Dice.one(Names.SLOW, dice), Dice.one(STYLES, dice), dice.nextInt(1, 1_500), dice.nextDouble(2));
    }

    private boolean call(String name, CallStyle style, int waitMillis, double leasesHeld) {
        Lease lease = Dice.one(LEASES, dice);
        DistributedLock lock = client.lock(name, LockOptions.defaults().withLease(lease));
        Attempt attempt = recorder.acquiring(name, lease.duration());
        try {
            Optional<LockHandle> granted = style.acquire(lock, Duration.ofMillis(waitMillis), dice, timer);
            if (granted.isEmpty()) {
                attempt.busy();
                return false;
            }
            LockHandle handle = granted.get();
            attempt.acquired(handle.token(), handle::isHeld);
            try {
                if (style == CallStyle.REENTRANT) {
                    reenter(lock, handle);
                }
                work(attempt, handle, (long) (lease.duration().toNanos() * leasesHeld));
            } finally {
                release(attempt, handle, style);
            }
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

    private void reenter(DistributedLock lock, LockHandle outer) {
        Attempt attempt = recorder.acquiring(lock.name(), Duration.ZERO);
        try (LockHandle inner = lock.tryAcquire().orElse(null)) {
            if (inner == null) {
                attempt.selfBlocked();
            } else if (inner.token() == outer.token()) {
                attempt.reentered();
            } else {
                throw new IllegalStateException("Re-entry into " + outer + " gave " + inner + ".");
            }
        } catch (LockLostException lost) {
            attempt.failed(lost);
        }
    }

    /** Writes even after a loss, as a careless holder would: the resource must then tell by the token. */
    private void work(Attempt attempt, LockHandle handle, long nanos) {
        // Touching the resource costs as much as the lock, and the very short holds without it make races of their own.
        OptionalLong read = nanos > 0 || dice.nextInt(3) == 0 ? resource.read(attempt) : OptionalLong.empty();
        if (nanos > 0) {
            linger(attempt, handle, nanos);
        }
        read.ifPresent(value -> resource.write(attempt, value));
    }

    private void linger(Attempt attempt, LockHandle handle, long nanos) {
        Thread.interrupted();
        handle.onLost(cause -> attempt.lost(cause.name()));
        long end = System.nanoTime() + nanos;
        while (attempt.check() && end - System.nanoTime() > 0) {
            LockSupport.parkNanos(CHECK_EVERY_NANOS);
            if (dice.nextInt(40) == 0) {
                try {
                    handle.extend(Dice.one(LEASES, dice).duration());
                } catch (LockLostException | LockUnavailableException refused) {
                    attempt.check();
                }
            }
        }
    }

    private static void release(Attempt attempt, LockHandle handle, CallStyle style) {
        attempt.releasing();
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
}
