package io.holdfast.chaos.scale;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;

/** On each backend, 10,000 virtual threads in two clients add one each to counters that only the locks protect. */
final class VirtualCrowd {
    private static final int THREADS = 10_000;
    private static final int NAMES = 25;
    private static final Duration WAIT = Duration.ofMinutes(2);
    private static final LockOptions RENEWED = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(6)));

    private VirtualCrowd() {}

    public static void main(String[] arguments) throws Exception {
        Topology topology = Topology.single(arguments[0]);
        for (Carrier carrier : Carrier.values()) {
            try (LockClient one = carrier.connect(topology);
                    LockClient other = carrier.connect(topology);
                    LockHandle throughout = one.lock("throughout", RENEWED).acquire(WAIT)) {
                int count = count(List.of(one, other));
                throughout.ensureHeld();
                System.out.println(carrier + " counted to " + count);
            }
        }
    }

    private static int count(List<LockClient> clients) throws Exception {
        // By name, because this class is compiled for Java 17.
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        AtomicIntegerArray counters = new AtomicIntegerArray(NAMES);
        CountDownLatch allStarted = new CountDownLatch(THREADS);
        List<Future<?>> tasks = new ArrayList<>();
        for (int index = 0; index < THREADS; index++) {
            LockClient client = clients.get(index % clients.size());
            int name = index % NAMES;
            tasks.add(threads.submit(() -> {
                allStarted.countDown();
                allStarted.await();
                try (LockHandle held = client.lock("counter:" + name).acquire(WAIT)) {
                    int read = counters.get(name);
                    Thread.yield();
                    counters.set(name, read + 1);
                    return held.token();
                }
            }));
        }
        for (Future<?> task : tasks) {
            task.get();
        }
        return IntStream.range(0, NAMES).map(counters::get).sum();
    }
}
