package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockPath;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a {@code withLock} that never blocks owes its callers, such as Reactor's or Kotlin's. Each test has a server of its own. */
@Timeout(120)
public abstract class NonBlockingConformance {
    private static final String PREFIX = "lock:";

    private final RedisServer redis = RedisServer.start();
    private final RedisView store = new RedisView(redis, PREFIX);
    private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();
    private final LockClient alice = client();
    private final LockClient bob = client();

    protected NonBlockingConformance() {}

    /** A new backend on these servers. The suite closes it. */
    protected abstract LockBackend connect(Topology topology);

    /**
     * Starts a call on the event loop, with each lock taken inside the one before it. The innermost work gets the handle from
     * its context and awaits the future. Cancelling the result must cancel the call, and cancelled work must cancel its future.
     */
    protected abstract <T> CompletableFuture<T> call(
            Executor eventLoop,
            List<DistributedLock> nested,
            Duration maxWait,
            Function<LockHandle, CompletableFuture<T>> work);

    @AfterEach
    void closeEverything() {
        try (redis) {
            loop.shutdownNow();
            alice.close();
            bob.close();
        }
    }

    @Test
    void lockIsHeldUntilTheWorkEndsAndFreeWhenItsOutcomeArrives() throws Exception {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<LockHandle> started = new CompletableFuture<>();
        CompletableFuture<String> result = call(alice.lock(NAME), held -> {
            started.complete(held);
            return work;
        });
        assertThat(resultOf(started).token())
                .isEqualTo(bob.inspect(NAME).orElseThrow().token());
        assertThat(failureOf(call(loop, List.of(bob.lock(NAME)), Duration.ZERO, held -> completedFuture(1))))
                .isInstanceOf(LockTimeoutException.class);

        CompletableFuture<Boolean> lockedAtTheEnd = result.thenApply(value -> store.isLocked(NAME));
        work.complete("done");
        assertThat(resultOf(lockedAtTheEnd)).isFalse();
        assertThat(resultOf(result)).isEqualTo("done");
    }

    @Test
    void failureFreesTheLockAndOutranksALoss() throws Exception {
        assertThat(failureOf(call(alice.lock(NAME), held -> {
                    throw new ArithmeticException();
                })))
                .isInstanceOf(ArithmeticException.class);
        assertThat(store.isLocked(NAME)).isFalse();

        assertThat(failureOf(call(alice.lock(NAME), held -> {
                    store.delete(NAME);
                    return CompletableFuture.failedFuture(new ArithmeticException());
                })))
                .isInstanceOf(ArithmeticException.class)
                .hasStackTraceContaining(LockLostException.class.getName());
    }

    @Test
    void lossCancelsTheWork() throws Exception {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> result = call(alice.lock(NAME, renewing(SAFE_LEASE)), held -> {
            store.delete(NAME);
            return work;
        });

        assertThat(failureOf(result)).isInstanceOf(LockLostException.class);
        assertThat(work).isCancelled();
    }

    @Test
    void lossThatOnlyTheReleaseFindsReplacesTheValue() throws Exception {
        assertThat(failureOf(call(alice.lock(NAME), held -> {
                    store.delete(NAME);
                    return completedFuture("unprotected");
                })))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void eventLoopRunsWhileTheServerIsFrozen() throws Exception {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> releasing = call(alice.lock("first"), held -> work);
        CompletableFuture<String> cancelled = call(alice.lock("second"), held -> new CompletableFuture<>());
        until("both locks are held", () -> alice.holds().size() == 2);

        redis.freeze();
        CompletableFuture<String> acquiring = call(alice.lock("third"), held -> completedFuture("late"));
        resultOf(CompletableFuture.runAsync(() -> work.complete("done"), loop));
        resultOf(CompletableFuture.runAsync(() -> cancelled.cancel(false), loop));
        until("both releases have begun", () -> alice.holds().isEmpty());
        resultOf(CompletableFuture.runAsync(() -> {}, loop));
        assertThat(List.of(acquiring, releasing)).noneMatch(CompletableFuture::isDone);

        redis.thaw();
        assertThat(resultOf(acquiring)).isEqualTo("late");
        assertThat(resultOf(releasing)).isEqualTo("done");
        store.awaitNothingLeft();
    }

    @Test
    void callsOnOneThreadExcludeEachOther() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        List<CompletableFuture<Integer>> calls = new ArrayList<>();
        for (int number = 0; number < 200; number++) {
            calls.add(call(alice.lock(NAME), held -> {
                inside.incrementAndGet();
                return CompletableFuture.supplyAsync(inside::getAndDecrement, after(500));
            }));
        }
        for (CompletableFuture<Integer> holders : calls) {
            assertThat(resultOf(holders)).isOne();
        }
    }

    @Test
    void nestedCallIsRefusedAtOnceIfItCouldWaitForItself() throws Exception {
        DistributedLock child = alice.lock(LockPath.of("a", "b"));
        DistributedLock read = alice.readWriteLock("a").read();
        for (List<DistributedLock> nested : List.of(
                List.of(alice.lock("a"), alice.lock("other"), alice.lock("a")),
                List.of(alice.lock("a"), child),
                List.of(child, alice.lock("a")),
                List.of(alice.lockAll(List.of("a", "b")), alice.lock("b")),
                List.of(read, read))) {
            assertThat(failureOf(call(loop, nested, LONG, held -> completedFuture(1))))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("enclosing call");
        }
        List<DistributedLock> apart = List.of(child, alice.lock("a/b"), alice.lock(LockPath.of("a", "c")));
        String innermost = resultOf(call(loop, apart, SOON, held -> completedFuture(held.name())));
        assertThat(innermost).isEqualTo("a/c");
        store.awaitNothingLeft();
    }

    @Test
    void callsCancelledAtRandomLeaveNoLock() throws Exception {
        cancelAtRandom(500);
    }

    @Test
    @Tag("full")
    void tenThousandCallsCancelledAtRandomLeaveNoLock() throws Exception {
        cancelAtRandom(10_000);
    }

    /**
     * The leases are long, so a leaked lock neither expires nor reaches the renewal at which its dropped handle would be
     * found. Half of the calls contend for a few names.
     */
    private void cancelAtRandom(int count) throws Exception {
        Random random = new Random(Long.getLong("cancel.seed", 1));
        AtomicInteger entered = new AtomicInteger();
        int cancelled = 0;
        for (int first = 0; first < count; first += 20) {
            List<CompletableFuture<?>> batch = new ArrayList<>();
            for (int number = first; number < first + 20; number++) {
                String name = random.nextBoolean() ? "hot-" + random.nextInt(4) : "own-" + number;
                DistributedLock lock = (random.nextBoolean() ? alice : bob).lock(name, renewing(LONG.multipliedBy(10)));
                Executor workEnds = after(random.nextInt(3000));
                CompletableFuture<Integer> result = call(lock, held -> {
                    entered.incrementAndGet();
                    return CompletableFuture.supplyAsync(() -> 1, workEnds);
                });
                // From a microsecond to 65 ms, so that every stage of a call is hit on a fast machine and on a slow
                // one.
                long moment = (long) Math.pow(2, 16 * Math.sqrt(random.nextDouble()));
                CompletableFuture.delayedExecutor(moment, MICROSECONDS, Runnable::run)
                        .execute(() -> result.cancel(false));
                batch.add(result);
            }
            for (CompletableFuture<?> result : batch) {
                Throwable failure = result.handle((value, thrown) -> thrown).get();
                if (failure != null) {
                    assertThat(failure).isInstanceOf(CancellationException.class);
                    cancelled++;
                }
            }
        }
        assertThat(entered.get()).as("calls that began their work").isBetween(1, count - 1);
        assertThat(cancelled).as("cancelled calls").isGreaterThan(count - entered.get());
        store.awaitNothingLeft();
        until(
                "the clients hold nothing",
                () -> alice.holds().isEmpty() && bob.holds().isEmpty());
    }

    private LockClient client() {
        return LockClient.create(
                connect(Topology.single(redis.uri()).withCommandTimeout(LONG).withRecoveryGrace(Duration.ZERO)));
    }

    private Executor after(long microseconds) {
        return CompletableFuture.delayedExecutor(microseconds, MICROSECONDS, loop);
    }

    private <T> CompletableFuture<T> call(DistributedLock lock, Function<LockHandle, CompletableFuture<T>> work) {
        return call(loop, List.of(lock), SOON, work);
    }
}
