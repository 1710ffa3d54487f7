package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.chaos.history.Event;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client that keeps taking and releasing names that nobody has used. While the scenario's own name is rightly held,
 * only its calls show whether the store grants anything. No checker reads them, and nothing that it meets ends a cell.
 */
public final class Probe {
    private static final Logger LOG = LoggerFactory.getLogger(Probe.class);

    /** An added lock may use a server that the JVMs of other cells share. */
    private static final String PREFIX = "probe-" + ProcessHandle.current().pid() + "-";

    private static final long PAUSE_MILLIS = 100;

    /** While calls hang, new ones still come, so that the first possible grant is seen. Fewer come, to bound the threads. */
    private static final long LONG_PAUSE_MILLIS = 400;

    /** Long enough for a lock that asks five masters one after another. */
    private static final Duration WAIT = Duration.ofSeconds(5);

    private static final Duration FIRST_GRANT = Duration.ofSeconds(20);
    private static final Duration LAST_CALLS = Duration.ofMillis(500);

    private final Predicate<String> usable;
    private final Consumer<Event> history;
    private final AtomicLong names = new AtomicLong();
    private final Map<String, Long> askedSince = new ConcurrentHashMap<>();
    private final CountDownLatch ready = new CountDownLatch(1);
    private final ExecutorService callers = Executors.newCachedThreadPool(Probe::daemon);
    private final AtomicInteger running = new AtomicInteger();
    private volatile @Nullable CandidateClient client;
    private volatile boolean stopped;

    /** {@code usable} picks the names that lie on the servers which the fault strikes. */
    public Probe(Predicate<String> usable, Consumer<Event> history) {
        this.usable = usable;
        this.history = history;
    }

    /** Returns once a name has been granted, so that the client's start is not taken for an outage. */
    public void start(Candidate candidate, Settings settings) throws InterruptedException {
        long began = System.nanoTime();
        callers.execute(() -> connectAndAsk(candidate, settings));
        if (!ready.await(FIRST_GRANT.toNanos(), TimeUnit.NANOSECONDS) || client == null) {
            history.accept(Event.probed(began, false));
        }
    }

    /** Ends the calls, and records those that still wait as not granted. */
    public void stop() throws InterruptedException {
        stopped = true;
        callers.shutdown();
        if (!callers.awaitTermination(LAST_CALLS.toNanos(), TimeUnit.NANOSECONDS)) {
            List.copyOf(askedSince.keySet()).forEach(name -> record(name, false));
        }
    }

    /** Closes the client on another thread, since a lock's {@code close} may hang. */
    public CompletableFuture<Void> closeAsync() {
        stopped = true;
        callers.shutdownNow();
        CandidateClient connected = client;
        return connected == null
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(
                        connected::close, task -> daemon(task).start());
    }

    private void connectAndAsk(Candidate candidate, Settings settings) {
        CandidateClient connected;
        try {
            connected = candidate.connect(settings);
        } catch (RuntimeException e) {
            LOG.warn("The probe of {} could not connect, so the cell has no outage time.", candidate.id(), e);
            ready.countDown();
            return;
        }
        client = connected;
        if (stopped) {
            connected.close();
        } else {
            keepAsking(connected);
        }
    }

    private void keepAsking(CandidateClient connected) {
        try {
            while (!stopped) {
                String name = PREFIX + names.incrementAndGet();
                if (usable.test(name)) {
                    long pause = running.getAndIncrement() > 1 ? LONG_PAUSE_MILLIS : PAUSE_MILLIS;
                    callers.execute(() -> takeAndRelease(connected, name));
                    Thread.sleep(pause);
                }
            }
        } catch (InterruptedException | RejectedExecutionException ended) {
            Thread.currentThread().interrupt();
        }
    }

    private void takeAndRelease(CandidateClient connected, String name) {
        askedSince.put(name, System.nanoTime());
        try {
            Optional<Hold> hold = connected.lock(name).tryAcquire(WAIT);
            record(name, hold.isPresent());
            if (hold.isPresent()) {
                ready.countDown();
                hold.get().release();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException expectedUnderAFault) {
            record(name, false);
        } finally {
            running.decrementAndGet();
        }
    }

    /** Records a call once, whoever ends it. */
    private void record(String name, boolean granted) {
        Long began = askedSince.remove(name);
        if (began != null) {
            history.accept(Event.probed(began, granted));
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "chaos-probe");
        thread.setDaemon(true);
        return thread;
    }
}
