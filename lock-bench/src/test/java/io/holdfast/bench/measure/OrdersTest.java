package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.holdfast.bench.measure.OrderTraffic.Order;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Variation;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The workloads {@code orders} and {@code fresh-names}, on locks inside this JVM. */
class OrdersTest {
    private static final Duration BRIEF = Duration.ofMillis(200);
    private static final Duration PATIENT = Duration.ofSeconds(30);
    private static final Hold NOTHING = () -> Hold.Release.DONE;

    private final Map<String, Semaphore> locks = new ConcurrentHashMap<>();
    private final Queue<String> asked = new ConcurrentLinkedQueue<>();

    @Test
    void theOrdersHaveTheRateTheSkewAndTheHoldsThatWereAskedFor() {
        List<Order> orders = due(Orders.USUAL, Duration.ofSeconds(200));

        assertThat(orders.size()).isCloseTo(40_000, withinPercentage(2));
        assertThat(orders).allMatch(order -> order.rank() >= 1 && order.rank() <= 10_000);
        assertThat(orders)
                .allMatch(order -> order.hold().toMillis() >= 5 && order.hold().toMillis() < 20);
        assertThat(orders.stream().map(Order::client).distinct()).containsExactlyInAnyOrder(0, 1, 2, 3);
        assertThat(Orders.USUAL.hottestBusy()).isCloseTo(0.245, within(0.001));
        assertThat(secondsOnTheHottest(orders) / 200).isCloseTo(0.245, within(0.01));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.245, 0.8})
    void theFewSecondsThatAreTimedAreAsBusyAsTheReportSays(double busy) {
        List<Order> orders = due(Orders.USUAL.withHottestBusy(busy), Duration.ofSeconds(5));

        assertThat(secondsOnTheHottest(orders) / 5).isCloseTo(busy, within(0.02));
    }

    @Test
    void withoutSkewEveryNameIsAsBusy() {
        Orders even = new Orders(4, 0, 10_000, 10_000, 200);

        assertThat(even.hottestBusy()).isCloseTo(0.5, within(1e-9));
        assertThat(secondsOnTheHottest(due(even, Duration.ofSeconds(100))) / 100)
                .isCloseTo(0.5, within(0.03));
    }

    @Test
    void everyCandidateGetsTheSameOrdersOnTheSameClients() throws Exception {
        List<String> expected = due(Orders.USUAL, BRIEF).stream()
                .map(order -> order.client() + " bench:order:" + order.rank())
                .toList();

        for (int candidate = 0; candidate < 2; candidate++) {
            asked.clear();
            try (Load load = orders(Orders.USUAL, PATIENT, this::sound)) {
                assertThat(OpenLoop.run(load, 200, BRIEF).timeouts()).isZero();
            }
            assertThat(asked).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void aLockThatDoesNotExcludeIsCaught() {
        Orders oneName = new Orders(1, 0, 50_000, 50_000, 200);
        try (Load load = orders(oneName, PATIENT, name -> wait -> Optional.of(NOTHING))) {
            assertThatThrownBy(() -> OpenLoop.run(load, 200, BRIEF))
                    .hasRootCauseMessage("Overlap: two orders held one name.");
        }
    }

    /** Holds of 50 ms leave room for seven callers at most, in 200 ms and a timeout of 100 ms. */
    @Test
    void pastSaturationCallersTimeOutAndNoneIsLeftOutOfThePercentiles() throws Exception {
        Orders oneName = new Orders(1, 0, 50_000, 50_000, 500);
        int callers = due(oneName, BRIEF).size();
        try (Load load = orders(oneName, Duration.ofMillis(100), this::sound)) {
            OpenLoop loop = OpenLoop.run(load, 500, BRIEF);

            Figures.Latency waits =
                    ForkMetrics.percentiles(List.of(loop.outcome().latencies()));
            assertThat(waits.samples()).isEqualTo(callers);
            assertThat(waits.p50()).isGreaterThanOrEqualTo(100_000);
            assertThat(loop.timeouts()).isBetween(callers - 7L, (long) callers);
        }
    }

    @Test
    void aFailureIsATimeoutOnlyOnceTheWaitIsOver() throws Exception {
        UnavailableException noAnswer = new UnavailableException(new IOException("No answer."));
        try (Load load = orders(Orders.USUAL, Duration.ofMillis(20), name -> wait -> {
            Work.waiting(wait).run();
            throw noAnswer;
        })) {
            assertThat(OpenLoop.run(load, 200, BRIEF).timeouts())
                    .isEqualTo(due(Orders.USUAL, BRIEF).size());
        }
        try (Load load = orders(Orders.USUAL, PATIENT, name -> wait -> {
            throw noAnswer;
        })) {
            assertThatThrownBy(() -> OpenLoop.run(load, 200, BRIEF)).hasRootCauseMessage("No answer.");
        }
    }

    @Test
    void aRateIsKeptOnlyIfItsCallersGetTheLockAndAHopelessOneEndsEarly() throws Exception {
        try (Load load = orders(Orders.USUAL, PATIENT, this::sound)) {
            assertThat(OpenLoop.keeps(load, 200, BRIEF, PATIENT)).isTrue();
            assertThat(OpenLoop.keeps(load, 200, BRIEF, Duration.ofNanos(1))).isFalse();
        }
        asked.clear();
        try (Load load = orders(Orders.USUAL, PATIENT, name -> wait -> Optional.empty())) {
            assertThat(OpenLoop.keeps(load, 200, Duration.ofSeconds(10), Duration.ofMinutes(1)))
                    .isFalse();
            assertThat(asked).hasSizeLessThan(1000);
        }
    }

    @Test
    void noFreshNameIsUsedTwiceNotEvenByTheNextCell() throws Exception {
        for (int cell = 0; cell < 2; cell++) {
            try (Load load = new Load(Workload.FRESH_NAMES, 32, Variation.NONE, () -> client(0, this::sound))) {
                load.runUntil((operations, elapsed) -> operations >= 100);
            }
        }

        assertThat(asked.size()).isGreaterThanOrEqualTo(200).isEqualTo(locks.size());
    }

    private static List<Order> due(Orders orders, Duration length) {
        return Stream.generate(new OrderTraffic.Sequence(orders, 4)::next)
                .takeWhile(order -> order.dueNanos() < length.toNanos())
                .toList();
    }

    private static double secondsOnTheHottest(List<Order> orders) {
        return orders.stream()
                .filter(order -> order.rank() == 1)
                .mapToDouble(order -> order.hold().toNanos() / 1e9)
                .sum();
    }

    private Load orders(Orders orders, Duration timeout, Function<String, CandidateLock> lock) {
        AtomicInteger clients = new AtomicInteger();
        Variation variation = Variation.NONE.with(orders).withTimeout(timeout);
        return new Load(Workload.ORDERS, 32, variation, () -> client(clients.getAndIncrement(), lock));
    }

    private CandidateClient client(int number, Function<String, CandidateLock> lock) {
        return new CandidateClient() {
            @Override
            public CandidateLock lock(String name) {
                asked.add(number + " " + name);
                return lock.apply(name);
            }

            @Override
            public void close() {}
        };
    }

    private CandidateLock sound(String name) {
        Semaphore lock = locks.computeIfAbsent(name, any -> new Semaphore(1, true));
        Hold hold = () -> {
            lock.release();
            return Hold.Release.DONE;
        };
        return wait -> lock.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS) ? Optional.of(hold) : Optional.empty();
    }
}
