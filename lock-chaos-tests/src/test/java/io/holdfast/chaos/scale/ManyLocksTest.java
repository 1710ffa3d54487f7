package io.holdfast.chaos.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("It measures the heap and the threads of the whole JVM.")
@Timeout(1_800)
@Tag("full")
class ManyLocksTest {
    private static final int SLOTS = 16_384;
    private static final int BATCH = 1_000;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration SHORTEST_LEASE = Duration.ofSeconds(12);

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private record Footprint(long heap, int threads, long connections, long keys) {}

    @Test
    void aMillionNamesLeaveNothingBehind() {
        try (LockClient locks = connect();
                LockHandle throughout = locks.lock("throughout", renewing(SHORTEST_LEASE))
                        .acquireAsync(PATIENCE)
                        .join()) {
            long start = System.nanoTime();

            inBatches(0, 100_000, index -> useOnce(locks, index));
            Footprint early = footprint();
            inBatches(100_000, 1_000_000, index -> useOnce(locks, index));
            Footprint late = footprint();

            // The smallest object for each name would add 14 MB.
            assertThat(late.heap()).as("heap, from %s", early).isLessThan(early.heap() + 4_000_000);
            // Pools may still open their last thread or connection.
            assertThat(late.threads()).as("threads, from %s", early).isLessThanOrEqualTo(early.threads() + 8);
            assertThat(late.connections())
                    .as("connections, from %s", early)
                    .isLessThanOrEqualTo(early.connections() + 4);
            assertThat(late.keys())
                    .as("a counter for each slot, the record of the epoch, and the held lock")
                    .isLessThanOrEqualTo(SLOTS + 2);
            awaitEndOf(SHORTEST_LEASE, start);
            assertThat(throughout.isHeld()).isTrue();
            assertThat(locks.inspect("throughout")).map(LockInfo::token).contains(throughout.token());
        }
        assertThat(redis.callLong("EXISTS", "lock:throughout")).isZero();
    }

    @Test
    void aHundredThousandHeldAtOnceAllStayRenewed() {
        LockHandle[] held = new LockHandle[100_000];
        try (LockClient locks = connect()) {
            Duration lease = leaseThisMachineCanRenew(locks, held.length);
            inBatches(
                    0,
                    held.length,
                    index -> locks.lock("held:" + index, renewing(lease))
                            .acquireAsync(PATIENCE)
                            .thenAccept(handle -> held[index] = handle));

            awaitEndOf(lease, System.nanoTime());

            assertThat(Arrays.stream(held).filter(LockHandle::isHeld).count())
                    .as("held, with a lease of %s", lease)
                    .isEqualTo(held.length);
            assertThat(storedLocks()).isEqualTo(held.length);
            // A close fails if Redis no longer had that holder.
            inBatches(0, held.length, index -> held[index].closeAsync());
            assertThat(storedLocks()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"flush", "restart"})
    void aHundredThousandHeldAtOnceAreAllReclaimedAfterA(String loss) throws InterruptedException {
        LockHandle[] held = new LockHandle[100_000];
        AtomicInteger reclaimed = new AtomicInteger();
        LockListener counting = new LockListener() {
            @Override
            public void onRecoveryEnded(String server, Duration took, int count) {
                reclaimed.addAndGet(count);
            }
        };
        try (LockClient locks = LockClient.builder(JedisBackend.connect(topology()))
                        .listener(counting)
                        .build();
                LockClient other = connect()) {
            // No renewal falls into the test, and no lease ends in it.
            inBatches(
                    0,
                    held.length,
                    index -> locks.lock("held:" + index, renewing(Duration.ofHours(1)))
                            .acquireAsync(PATIENCE)
                            .thenAccept(handle -> held[index] = handle));

            if (loss.equals("flush")) {
                redis.call("FLUSHALL");
            } else {
                redis.restartEmpty();
            }
            other.lock("free").acquire(PATIENCE).close();

            assertThat(storedLocks()).as("locks in Redis once it grants again").isEqualTo(held.length);
            await().atMost(PATIENCE).untilAsserted(() -> assertThat(reclaimed).hasValue(held.length));
            for (int index = 0; index < held.length; index += BATCH) {
                assertThat(other.inspect("held:" + index)).map(LockInfo::token).contains(held[index].token());
            }
            // A close fails if the lock was lost.
            inBatches(0, held.length, index -> held[index].closeAsync());
            assertThat(storedLocks()).isZero();
        }
    }

    private Topology topology() {
        return Topology.single(redis.uri()).withCommandTimeout(PATIENCE);
    }

    private LockClient connect() {
        return LockClient.create(JedisBackend.connect(topology()));
    }

    private static CompletableFuture<Void> useOnce(LockClient locks, int index) {
        return locks.lock("name:" + index).acquireAsync(PATIENCE).thenCompose(LockHandle::closeAsync);
    }

    /** Three times what it takes now to use each lock once, so that a busy machine makes the test longer, not red. */
    private static Duration leaseThisMachineCanRenew(LockClient locks, int count) {
        int sample = count / 10;
        inBatches(0, sample, index -> useOnce(locks, index));
        long start = System.nanoTime();
        inBatches(0, sample, index -> useOnce(locks, index));
        return Duration.ofNanos(Math.max(SHORTEST_LEASE.toNanos(), 3 * 10 * (System.nanoTime() - start)));
    }

    private static LockOptions renewing(Duration lease) {
        return LockOptions.defaults().withLease(Lease.renewing(lease));
    }

    private static void inBatches(int from, int to, IntFunction<CompletableFuture<?>> call) {
        for (int first = from; first < to; first += BATCH) {
            CompletableFuture.allOf(
                            IntStream.range(first, first + BATCH).mapToObj(call).toArray(CompletableFuture[]::new))
                    .join();
        }
    }

    /** From then on, only a renewal can have kept a lock that was granted before {@code start}. */
    private static void awaitEndOf(Duration lease, long start) {
        await().forever().until(() -> System.nanoTime() - start > lease.toNanos());
    }

    private long storedLocks() {
        return redis.callLong("EVAL", "return #redis.call('KEYS', 'lock:held:*')", 0);
    }

    private Footprint footprint() {
        // The callback threads of the last burst may still be ending.
        await().atMost(PATIENCE)
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                                .filter(thread -> thread.getName().startsWith("holdfast-async"))
                                .count()
                        <= 4);
        // The serial collector leaves some garbage in place, except in every fourth full collection.
        long heap = Long.MAX_VALUE;
        for (int round = 0; round < 4; round++) {
            System.gc();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            heap = Math.min(heap, used);
        }
        return new Footprint(
                heap,
                ManagementFactory.getThreadMXBean().getThreadCount(),
                Long.parseLong(redis.info("clients").get("connected_clients")),
                redis.callLong("DBSIZE"));
    }
}
