package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Variation;
import io.holdfast.cli.support.BadInput;
import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe callers who arrive at a rate. A list runs each of its values. */
final class TrafficOptions {
    private static final int MOST_SKEW = 3;
    private static final Pattern DECIMAL = Pattern.compile("\\d+\\.?\\d*|\\.\\d+");

    /** What stands between the ends of a range, with the spaces at which a shell may have split it. */
    private static final Pattern TO = Pattern.compile("[\\s,]*(-|–|—|\\.\\.|to)[\\s,]*");

    /** The unit that people write after a rate. */
    private static final Pattern PER_SECOND = Pattern.compile("(?i)(/s(ec)?|[rq]ps)(?=,|$)");

    private record HoldRange(Duration shortest, Duration longest) {}

    @Option(
            names = "--names",
            arity = "1..*",
            paramLabel = "N",
            description = "How many names the orders are spread over (default: 10000).")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--skew",
            arity = "1..*",
            paramLabel = "S",
            description = "The Zipf exponent of those names; at 0 all are equally likely (default: 0.99).")
    private List<String> skews = new ArrayList<>();

    @Option(
            names = "--hold",
            arity = "1..*",
            paramLabel = "RANGE",
            description = "How long an order sleeps inside its lock (default: 5ms-20ms).")
    private List<String> holds = new ArrayList<>();

    @Option(
            names = "--rate",
            arity = "1..*",
            paramLabel = "N",
            description = "Orders per second (default: 200). Any other workload is also timed with callers that"
                    + " arrive at this fixed rate.")
    private List<String> rates = new ArrayList<>();

    @Option(
            names = "--timeout",
            arity = "1..*",
            paramLabel = "TIME",
            description = "The wait that counts as a timeout in orders and fresh-names (default: 1s).")
    private List<String> timeouts = new ArrayList<>();

    @Option(
            names = "--p99",
            paramLabel = "TIME",
            description = "For orders and fresh-names, the highest rate that keeps this p99 is found (default: 50ms).")
    private @Nullable String p99;

    List<Integer> rates() {
        return new CountOption("--rate", 10, 1_000_000)
                .parse(rates.stream()
                        .map(word -> PER_SECOND.matcher(word).replaceAll(""))
                        .toList());
    }

    Duration p99() {
        return p99 == null ? Effort.USUAL_P99 : TimeOptions.P99.parse(p99);
    }

    /** Each cell under every combination of the values that apply to it, with those that will be compared together. */
    List<Cell> applyTo(List<Cell> cells) {
        if (names.size() + skews.size() + holds.size() > 0
                && cells.stream().noneMatch(cell -> cell.workload() == Workload.ORDERS)) {
            throw new BadInput("--names, --skew and --hold need --workload orders.");
        }
        if ((p99 != null || !timeouts.isEmpty())
                && cells.stream().noneMatch(cell -> cell.workload().hasTimeout())) {
            throw new BadInput("--timeout and --p99 need --workload orders or fresh-names.");
        }
        List<Duration> waits = timeouts.isEmpty()
                ? List.of(Variation.USUAL_TIMEOUT)
                : TimeOptions.parseAll(TimeOptions.TIMEOUT, timeouts);
        List<Cell> all = new ArrayList<>();
        for (Orders orders : orders()) {
            for (Duration timeout : waits) {
                cells.forEach(cell -> all.add(vary(cell, orders, timeout)));
            }
        }
        return all.stream().distinct().toList();
    }

    private static Cell vary(Cell cell, Orders orders, Duration timeout) {
        Variation timed = cell.workload().hasTimeout() ? cell.variation().withTimeout(timeout) : cell.variation();
        return cell.with(cell.workload() == Workload.ORDERS ? timed.with(orders) : timed);
    }

    private List<Orders> orders() {
        Orders usual = Orders.USUAL;
        HoldRange usualHold = new HoldRange(
                Duration.ofNanos(usual.shortestHoldMicros() * 1000),
                Duration.ofNanos(usual.longestHoldMicros() * 1000));
        // A shell splits "5 ms - 20 ms" into five words.
        String ranges = TO.matcher(String.join(",", holds).toLowerCase(Locale.ROOT))
                .replaceAll("-")
                .replaceAll("(?<=\\d),(?=\\p{L})", "");
        List<Orders> all = new ArrayList<>();
        for (int count : orUsual(new CountOption("--names", 1, 1_000_000).parse(names), usual.names())) {
            for (double skew : orUsual(parseAll(skews, TrafficOptions::skew), usual.skew())) {
                for (HoldRange hold : orUsual(
                        parseAll(holds.isEmpty() ? List.of() : List.of(ranges), TrafficOptions::hold), usualHold)) {
                    for (int rate : orUsual(rates(), usual.perSecond())) {
                        all.add(new Orders(
                                count, skew, hold.shortest.toNanos() / 1000, hold.longest.toNanos() / 1000, rate));
                    }
                }
            }
        }
        return all;
    }

    private static double skew(String typed) {
        if (!DECIMAL.matcher(typed).matches() || Double.parseDouble(typed) > MOST_SKEW) {
            throw new BadInput("Cannot use " + Text.quote(typed) + " for --skew. It takes 0 to " + MOST_SKEW
                    + ", with a decimal point, such as 0.99.");
        }
        return Double.parseDouble(typed);
    }

    private static HoldRange hold(String typed) {
        String[] ends = typed.split("-", -1);
        String last = ends[ends.length - 1];
        if (ends.length > 2 || ends[0].isEmpty() || last.isEmpty()) {
            throw TimeOptions.HOLD.refusal(typed);
        }
        Duration longest = TimeOptions.HOLD.parse(last);
        // In "1-2s" the unit is that of both ends.
        String unit = DECIMAL.matcher(ends[0]).matches() ? DECIMAL.matcher(last).replaceFirst("") : "";
        Duration shortest = TimeOptions.HOLD.parse(ends[0] + unit);
        if (shortest.compareTo(longest) > 0) {
            throw new BadInput("Cannot use " + Text.quote(typed) + " for --hold. Put the shorter time first.");
        }
        return new HoldRange(shortest, longest);
    }

    /** An option that was given without a value is parsed as an empty one, and so refused. */
    private static <T> List<T> parseAll(List<String> typed, Function<String, T> parse) {
        List<String> items = ChoiceOption.items(typed);
        return (items.isEmpty() && !typed.isEmpty() ? List.of("") : items)
                .stream().map(parse).toList();
    }

    private static <T> List<T> orUsual(List<T> given, T usual) {
        return given.isEmpty() ? List.of(usual) : given;
    }
}
