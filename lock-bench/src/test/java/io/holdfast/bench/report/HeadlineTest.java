package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeadlineTest {
    private static final Setting HOT = Setting.plain("single", "hot-threads");
    private static final Setting ORDERS = Setting.plain("single", "orders");

    @Test
    void theUsualBackendMeetsTheBestLibraryAndTheFloor() {
        Headline headline = new Headline(List.of(
                hot("lettuce", 9000, 5, 2),
                hot("jedis", 1000, 5, 2),
                hot("redisson", 300, 50, 2),
                hot("spring", 950, 6, 2),
                hot("no-lock", 99_000, 1, 2),
                hot("v4", 1900, 70, 2),
                BenchRow.failed("etcd", HOT, "It hung")));

        assertThat(headline.table().body())
                .containsExactly(List.of(
                        "hot-threads: ops/s",
                        "jedis 1,000 ± 50",
                        "spring 950 ± 50 (best of 2)",
                        "ties, 1.05x",
                        "v4 1,900 ± 50",
                        "loses, 0.53x",
                        "3"));
        assertThat(headline.findings())
                .containsExactly(
                        "Holdfast loses to v4 on hot-threads, by 1.90x.",
                        "Holdfast ties with spring on hot-threads.",
                        "On hot-threads, v4 gets its speed by being unfair: one call in 1,000 waits 70 ms or more, against"
                                + " Holdfast's 5 ms.");
        assertThat(headline.chart().orElseThrow().svg())
                .contains("v4 (unfair)", "1,900 ± 50")
                .doesNotContain("redisson", "lettuce");
    }

    @Test
    void aLeadIsPutDownToHandingOverOnlyIfFewCommandsWereSent() {
        BenchRow rival = hot("redisson", 1000, 5, 8);

        assertThat(new Headline(List.of(hot("jedis", 9000, 5, 3), rival)).findings())
                .isEmpty();
        assertThat(new Headline(List.of(hot("jedis", 9000, 5, 0.12), hot("jedis-fair", 1050, 5, 3), rival)).findings())
                .singleElement()
                .asString()
                .contains(
                        "inside one JVM: it sends 0.12 commands", "1,050 ± 50 ops/s: against redisson it ties, 1.05x");
    }

    @Test
    void ordersAreComparedByTheirWaitsAndHighestRateAndNeverByThroughput() {
        List<BenchRow> rows = List.of(
                orders("jedis", ORDERS, 20, 0, 600),
                orders("redisson", ORDERS, 10, 3, 300),
                orders("spring", ORDERS, 100, 0, 0));

        assertThat(new Headline(rows).table().body())
                .extracting(line -> String.join(" | ", line.subList(0, 4)))
                .containsExactly(
                        "orders: p99 wait | jedis 20 ms ± 1 ms | redisson 10 ms ± 1 ms, 3 timed out (best of 2) | loses, 0.50x",
                        "orders: highest rate with a p99 of 50 ms | jedis 600 ± 20 | redisson 300 ± 20 (best of 2) | wins, 2.00x");
        assertThat(RealisticWorkloads.sections(rows).get(0).table().body())
                .extracting(line -> String.join(" | ", line))
                .containsExactly(
                        "Holdfast jedis | 100 µs | 20 ms ± 1 ms | 1 s | 0 of 1,000 | 600 ± 20 | 3",
                        "spring | 100 µs | 100 ms ± 1 ms | 1 s | 0 of 1,000 | none that was tried | 3",
                        "redisson | 100 µs | 10 ms ± 1 ms | 1 s | 3 of 1,000 | 300 ± 20 | 3");
    }

    @Test
    void trafficThatNoLockCanServeIsCalledThat() {
        Setting tooBusy = ORDERS.with(Variation.NONE.with(Orders.USUAL.at(1000)));

        assertThat(RealisticWorkloads.sections(
                        List.of(orders("jedis", ORDERS, 20, 0, 0), orders("jedis", tooBusy, 20, 0, 0))))
                .extracting(section -> section.explanation().contains("no lock can serve"))
                .containsExactly(false, true);
    }

    @Test
    void freshNamesGiveTheLocksThatOneRedisCoreCouldServe() {
        BenchRow row = MadeUp.timed("jedis", Setting.plain("single", "fresh-names"), 9000, 50);

        assertThat(RealisticWorkloads.sections(List.of(row)).get(0).table().toText())
                .containsPattern("9,000 ± 50 +40 µs +25,000");
    }

    private static BenchRow hot(String candidate, double perSecond, double longWaitMillis, double commands) {
        Figures.Latency waits = new Figures.Latency(100, 200, longWaitMillis * 1000, 1000);
        return BenchRow.measured(candidate, HOT, figures(perSecond, waits, commands, null));
    }

    private static BenchRow orders(String candidate, Setting setting, double p99Millis, long timeouts, double highest) {
        Figures.Latency waits = new Figures.Latency(100, p99Millis * 1000, 1e6, 1000);
        Figures.Service service =
                new Figures.Service(timeouts, 1000.0, new Figures.HighestRate(50_000, highest, 20, 1));
        return BenchRow.measured(candidate, setting, figures(200, waits, 2, service));
    }

    private static Figures figures(double perSecond, Figures.Latency waits, double commands, Figures.Service service) {
        List<Figures.Fork> forks = Collections.nCopies(3, new Figures.Fork(List.of(perSecond), 5, true, 0));
        return new Figures(perSecond, 50, waits, commands, Map.of(), 10, 0, null, null, null, forks, service);
    }
}
