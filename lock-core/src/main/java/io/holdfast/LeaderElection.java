package io.holdfast;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Threads;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One candidate in the election of a leader. It runs a task while it leads, interrupts the task if it loses the lead, and stands again
 * once the task has ended. The leader is whoever holds the lock of the election's name, so {@link LockClient#inspect(String)} shows it to
 * anyone. Thread-safe.
 */
public final class LeaderElection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();
    private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(30);

    private final LockClient locks;
    private final DistributedLock lock;
    private final LeaderTask task;
    private final Thread thread = Threads.named("election").newThread(this::run);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Object monitor = new Object();

    /** Not null while the task runs. */
    @GuardedBy("monitor")
    private @Nullable LockHandle leadership;

    @GuardedBy("monitor")
    private boolean closed;

    private LeaderElection(LockClient locks, DistributedLock lock, LeaderTask task) {
        this.locks = locks;
        this.lock = lock;
        this.task = Objects.requireNonNull(task, "task");
    }

    /**
     * Stands for election on a daemon thread, until the election or the client is closed. It uses {@link LockOptions#defaults()}, since a
     * client's own limits on a hold are not meant for one that lasts for days.
     */
    public static LeaderElection start(LockClient locks, String name, LeaderTask task) {
        return start(locks, name, LockOptions.defaults(), task);
    }

    /** As {@link #start(LockClient, String, LeaderTask)}. The lease says how long a dead leader goes unreplaced. */
    public static LeaderElection start(LockClient locks, String name, LockOptions options, LeaderTask task) {
        LockOptions term = options.withReentrant(true)
                .withLongHoldThreshold(options.longHoldThreshold().orElse(FOREVER));
        LeaderElection election = new LeaderElection(locks, locks.lock(name, term), task);
        election.thread.start();
        return election;
    }

    /** Whether this candidate's task is running under a lock that is still valid. Does no I/O. */
    public boolean isLeader() {
        LockHandle held;
        synchronized (monitor) {
            held = leadership;
        }
        return held != null && held.isHeld();
    }

    /**
     * Who leads according to Redis, or empty between two leaders.
     *
     * @throws LockUnavailableException if Redis could not say
     */
    public Optional<LockInfo> leader() {
        return locks.inspect(lock.name());
    }

    /**
     * Stops standing. If this candidate leads, it interrupts the task, waits for it to end however long that takes, and then hands over.
     * The task itself may call it, and then does not wait. Harmless the second time.
     */
    @Override
    public void close() {
        CompletableFuture<Void> handedOver = closeAsync();
        if (!thread.equals(Thread.currentThread())) {
            handedOver.join();
        }
    }

    /** As {@link #close()}, without blocking. The future completes when the task has ended and the lock is released. */
    public CompletableFuture<Void> closeAsync() {
        synchronized (monitor) {
            if (!closed) {
                closed = true;
                thread.interrupt();
            }
        }
        return ended.copy();
    }

    private void run() {
        try {
            long pause = FIRST_PAUSE;
            while (!isClosed()) {
                long began = System.nanoTime();
                boolean failed = !standThroughErrors();
                boolean failsAgainAndAgain = failed && System.nanoTime() - began < LONGEST_PAUSE;
                pause = failsAgainAndAgain ? pause : FIRST_PAUSE;
                sleep(pause);
                pause = Math.min(2 * pause, LONGEST_PAUSE);
            }
        } finally {
            ended.complete(null);
        }
    }

    /** While the heap is full, logging a failure can fail too. That must not end the candidacy. */
    private boolean standThroughErrors() {
        try {
            return standOnce();
        } catch (Error unlogged) {
            return false;
        }
    }

    /** Waits for the lock through any outage, and leads for one term. False after a failure. */
    private boolean standOnce() {
        try (LockHandle held = lock.acquire(FOREVER)) {
            return lead(held);
        } catch (InterruptedException | LockLostException termOver) {
            // The client has logged a loss already.
            return true;
        } catch (IllegalStateException clientClosed) {
            synchronized (monitor) {
                closed = true;
            }
            return true;
        } catch (RuntimeException | Error failure) {
            LOG.warn("Standing for election {} failed, and will be tried again.", Text.quote(lock.name()), failure);
            return false;
        }
    }

    private boolean lead(LockHandle held) {
        synchronized (monitor) {
            if (closed) {
                return true;
            }
            leadership = held;
        }
        try {
            held.onLost(cause -> interruptTerm(held));
            task.lead(held);
            return true;
        } catch (Exception | Error failure) {
            if (isClosed() || !held.isHeld()) {
                // An interrupt comes out of other libraries as all kinds of exception.
                LOG.debug("The leader's task ended with its term.", failure);
                return true;
            }
            LOG.error("The task of election {} failed, so this instance resigns.", Text.quote(lock.name()), failure);
            return false;
        } finally {
            synchronized (monitor) {
                leadership = null;
            }
        }
    }

    /** A callback that comes late must not interrupt the next term. */
    private void interruptTerm(LockHandle held) {
        synchronized (monitor) {
            if (held.equals(leadership)) {
                thread.interrupt();
            }
        }
    }

    private void sleep(long nanos) {
        // What is left of a term's interrupt is cleared first, so that one from close is never missed.
        Thread.interrupted();
        try {
            TimeUnit.NANOSECONDS.sleep(isClosed() ? 0 : nanos);
        } catch (InterruptedException closing) {
            // The caller looks whether the election is closed.
        }
    }

    private boolean isClosed() {
        synchronized (monitor) {
            return closed;
        }
    }
}
