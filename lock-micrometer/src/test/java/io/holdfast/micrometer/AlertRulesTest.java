package io.holdfast.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.Topology;
import io.holdfast.testkit.FaultProxy;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** promtool tests the rules on invented series. This ties the rules, and those series, to a real scrape. */
class AlertRulesTest extends OnRedis {
    private static final Path RULES = Path.of("../config/prometheus/holdfast-alerts.yml");
    private static final Path RULE_TESTS = RULES.resolveSibling("holdfast-alerts-test.yml");
    private static final Set<String> ADDED_BY_PROMETHEUS = Set.of("job", "instance");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    @Test
    void everyRuleReadsSeriesThatStartAtZeroAndRiseWithRealTrouble() throws Exception {
        try (FaultProxy link = FaultProxy.to(redis.port())) {
            LockClient locks = connect(Topology.single(link.uri())
                    .withCommandTimeout(Duration.ofSeconds(1))
                    .withRecoveryGrace(Duration.ofSeconds(3)));
            LockMetrics.builder(locks)
                    .group("orders", name -> name.startsWith("order:"))
                    .build()
                    .bindTo(registry);
            Map<Series, Double> before = scrape();
            assertThat(before.values())
                    .as("the series of two groups, and those of recovery")
                    .hasSize(2 * 40 + 6)
                    .containsOnly(0.0);

            holdTooLongAndLose(locks);
            Map<Series, Double> recovering = scrapeDuringARecovery(locks);
            sufferAnOutage(locks, link);

            Map<Series, Double> after = scrape();
            recovering.forEach((series, value) -> after.merge(series, value, Math::max));
            assertThat(after.keySet()).isEqualTo(before.keySet());
            assertThat(rules()).isNotEmpty().allSatisfy(rule -> assertFits(rule, after));
            assertThat(find("series: '(.*)'", Files.readString(RULE_TESTS)).map(Series::parse))
                    .isNotEmpty()
                    .isSubsetOf(after.keySet());
        }
    }

    private void holdTooLongAndLose(LockClient locks) throws InterruptedException {
        LockHandle stuck = locks.lock("order:1", LockOptions.defaults().withLongHoldThreshold(Duration.ofMillis(50)))
                .acquire(SOON);
        awaitRise("holdfast_lock_long_holds_total{group=\"orders\"}");
        assertThat(connect().forceRelease("order:1", stuck.token())).isTrue();
        stuck.closeAsync();
        awaitRise("holdfast_lock_losses_total{group=\"orders\",cause=\"removed\"}");
    }

    private Map<Series, Double> scrapeDuringARecovery(LockClient locks) throws InterruptedException {
        LockHandle held = locks.lock("order:4").acquire(SOON);
        redis.call("FLUSHALL");
        awaitRise("holdfast_lock_recovering");
        Map<Series, Double> scrape = scrape();
        awaitRise("holdfast_lock_reclaimed_total");
        held.close();
        return scrape;
    }

    /** Leaves a lock held: it is renewed soon, but its extension outlasts the test. */
    private void sufferAnOutage(LockClient locks, FaultProxy link) {
        LockOptions brief = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(3)));
        LockHandle held = locks.lock("order:2", brief).acquireAsync(SOON).join();
        held.extend(Duration.ofMinutes(2));
        link.cut();
        assertThatThrownBy(locks.lock("order:3")::tryAcquire).isInstanceOf(LockUnavailableException.class);
        awaitRise("holdfast_lock_unavailable_total{group=\"orders\",reason=\"unreachable\"}");
        awaitRise("holdfast_lock_renewal_failures_total{group=\"orders\",reason=\"unreachable\"}");
        // This also keeps the handle from being collected, which would end its renewals.
        assertThat(held.isHeld()).isTrue();
    }

    private static void assertFits(Map<String, Object> rule, Map<Series, Double> scrape) {
        String expression = (String) rule.get("expr");
        Set<String> labels = Stream.of(
                        find("\\$labels\\.(\\w+)", rule.get("annotations").toString()),
                        find("(\\w+)\\s*(?:=|!=|=~|!~)\\s*\"", expression),
                        find("\\b(?:by|without|on|ignoring)\\s*\\(([^)]+)\\)", expression)
                                .flatMap(list -> Arrays.stream(list.split(",\\s*"))))
                .flatMap(names -> names)
                .filter(label -> !ADDED_BY_PROMETHEUS.contains(label))
                .collect(Collectors.toSet());
        // A word with an underscore is a series, unless it is called as a function.
        assertThat(find("\\b(\\w+_\\w++)(?!\\s*\\()", expression.replaceAll("\\{[^}]*}", "")))
                .as("the series of %s", rule.get("alert"))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(scrape.entrySet())
                        .filteredOn(sample -> sample.getKey().name().equals(name))
                        .anySatisfy(sample -> {
                            assertThat(sample.getValue()).isPositive();
                            assertThat(labels)
                                    .isSubsetOf(sample.getKey().labels().keySet());
                        }));
    }

    private static List<Map<String, Object>> rules() throws IOException {
        Map<String, List<Map<String, List<Map<String, Object>>>>> file = new Yaml().load(Files.readString(RULES));
        return file.get("groups").stream()
                .flatMap(group -> group.get("rules").stream())
                .toList();
    }

    private void awaitRise(String series) {
        eventually(
                () -> assertThat(scrape().get(Series.parse(series))).as(series).isPositive());
    }

    private Map<Series, Double> scrape() {
        return registry.scrape()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(
                        Collectors.toMap(Series::parse, line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }

    private static Stream<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
    }

    private record Series(String name, Map<String, String> labels) {
        static Series parse(String text) {
            Map<String, String> labels = new HashMap<>();
            Pattern.compile("(\\w+)=\"([^\"]*)\"")
                    .matcher(text)
                    .results()
                    .forEach(pair -> labels.put(pair.group(1), pair.group(2)));
            labels.keySet().removeAll(ADDED_BY_PROMETHEUS);
            return new Series(text.split("[{ ]", 2)[0], labels);
        }
    }
}
