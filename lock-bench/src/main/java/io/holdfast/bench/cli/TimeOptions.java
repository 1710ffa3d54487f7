package io.holdfast.bench.cli;

import io.holdfast.cli.TimeOption;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The options of the benchmarks and the soak that take a length of time. */
final class TimeOptions {
    /** In milliseconds, as ping shows it. More than a second would run into the clients' own timeouts. */
    static final TimeOption RTT = new TimeOption(
            "--rtt", ChronoUnit.MILLIS, Duration.ZERO, Duration.ofSeconds(1), "0 to 1s, such as 0, 500us or 1.5ms");

    static final TimeOption WORK = new TimeOption(
            "--work", ChronoUnit.MILLIS, Duration.ofNanos(1000), Duration.ofMillis(100), "1us to 100ms, such as 1ms");
    static final TimeOption HOLD = new TimeOption(
            "--hold",
            ChronoUnit.MILLIS,
            Duration.ZERO,
            Duration.ofSeconds(10),
            "a time or a range within 0 to 10s, such as 10ms or 5ms-20ms");
    static final TimeOption TIMEOUT = new TimeOption(
            "--timeout", ChronoUnit.MILLIS, Duration.ofMillis(1), Duration.ofMinutes(1), "1ms to 60s, such as 2s");
    static final TimeOption P99 = new TimeOption(
            "--p99", ChronoUnit.MILLIS, Duration.ofNanos(100_000), Duration.ofMinutes(1), "100us to 60s, such as 50ms");
    static final TimeOption WARM_UP =
            new TimeOption("--warm-up", ChronoUnit.SECONDS, Duration.ZERO, Duration.ofHours(1), "0 to 1h, such as 30s");
    static final TimeOption MEASURE = new TimeOption(
            "--measure", ChronoUnit.SECONDS, Duration.ofMillis(100), Duration.ofHours(1), "100ms to 1h, such as 10s");
    static final TimeOption MINUTES = new TimeOption(
            "--minutes",
            ChronoUnit.MINUTES,
            Duration.ofSeconds(1),
            Duration.ofDays(7),
            "1s to 168h, such as 30 or 0.5");
    static final TimeOption RECOVERY_GRACE = new TimeOption(
            "--recovery-grace",
            ChronoUnit.SECONDS,
            Duration.ZERO,
            Duration.ofSeconds(20),
            "0, or 10ms to 20s, such as 1.5s");

    private TimeOptions() {}

    /** The distinct times of a list, or a single zero if the option was not given. */
    static List<Duration> parseAll(TimeOption option, List<String> typed) {
        if (typed.isEmpty()) {
            return List.of(Duration.ZERO);
        }
        // A shell splits "1 ms" in two.
        List<String> items = ChoiceOption.items(List.of(String.join(",", typed).replaceAll("(?<=\\d),(?=\\p{L})", "")));
        if (items.isEmpty()) {
            throw option.refusal("");
        }
        return items.stream().map(option::parse).distinct().toList();
    }
}
