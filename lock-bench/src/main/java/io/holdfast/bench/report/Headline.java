package io.holdfast.bench.report;

import io.holdfast.bench.report.Measure.Score;
import io.holdfast.bench.report.chart.Canvas;
import io.holdfast.bench.report.chart.Panel;
import io.holdfast.bench.report.chart.Plots;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Setting;
import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link Comparison} for each of the main workloads on one server, or else for the first few that a run has. */
final class Headline {
    private static final List<String> WORKLOADS =
            List.of("orders", "fresh-names", "alone", "many-names", "hot-clients", "hot-threads", "read-mostly");

    private final List<Comparison> comparisons;

    Headline(List<BenchRow> rows) {
        List<Comparison> all = rows.stream()
                .map(BenchRow::setting)
                .distinct()
                .flatMap(setting -> Measure.suitedTo(setting).stream()
                        .flatMap(measure -> Comparison.of(rows, setting, measure).stream()))
                .toList();
        List<Comparison> main = all.stream()
                .filter(comparison -> isMain(comparison.setting()))
                .sorted(Comparator.comparingInt(
                        comparison -> WORKLOADS.indexOf(comparison.setting().workload())))
                .toList();
        comparisons = main.isEmpty() ? all.stream().limit(WORKLOADS.size()).toList() : main;
    }

    private static boolean isMain(Setting setting) {
        return setting.topology().equals("single")
                && WORKLOADS.contains(setting.workload())
                && (setting.variation() == null || setting.hasSetRate());
    }

    Table table() {
        Table table = new Table(
                7,
                List.of(
                        "workload",
                        "Holdfast",
                        "best other library",
                        "Holdfast against it",
                        "bare hand-rolled lock",
                        "Holdfast against it",
                        "forks"));
        for (Comparison each : comparisons) {
            Score library = each.library();
            Score handRolled = each.handRolled();
            table.add(List.of(
                    each.title(),
                    cell(each.ours()),
                    cell(library) + (each.libraries() < 2 ? "" : " (best of " + each.libraries() + ")"),
                    library == null ? Numbers.NONE : each.against(library),
                    cell(handRolled),
                    handRolled == null ? Numbers.NONE : each.against(handRolled),
                    each.forks()));
        }
        return table;
    }

    private static String cell(@Nullable Score score) {
        if (score == null) {
            return Numbers.NONE;
        }
        Figures.Service service = score.figures().service();
        long timeouts = service == null || score.measure() == Measure.HIGHEST_RATE ? 0 : service.timeouts();
        return Comparison.id(score) + " " + score.text()
                + (timeouts == 0 ? "" : ", " + Numbers.whole((double) timeouts) + " timed out");
    }

    /** Where Holdfast loses and ties, and what lies behind the figures, in whole sentences. */
    List<String> findings() {
        List<String> findings = new ArrayList<>();
        sentence("Holdfast loses ", Comparison::losses).ifPresent(findings::add);
        sentence("Holdfast ties ", Comparison::ties).ifPresent(findings::add);
        comparisons.forEach(each -> each.explanation().ifPresent(findings::add));
        sentence("Not fully warm, and so perhaps faster than shown: ", Comparison::coldCells)
                .ifPresent(findings::add);
        return findings;
    }

    private Optional<String> sentence(String start, Function<Comparison, List<String>> parts) {
        String all = comparisons.stream()
                .flatMap(each -> parts.apply(each).stream())
                .distinct()
                .collect(Collectors.joining("; "));
        return all.isEmpty() ? Optional.empty() : Optional.of(start + all + ".");
    }

    /** Empty if the run did not measure Holdfast beside another lock. */
    Optional<Chart> chart() {
        List<Panel> panels = comparisons.stream().map(Headline::panel).toList();
        return panels.isEmpty()
                ? Optional.empty()
                : Optional.of(new Chart(
                        "headline",
                        "Holdfast against the best other library and a hand-rolled lock, on each workload",
                        Canvas.toSvg(panels, ResultsFolder.DRAWN)));
    }

    private static Panel panel(Comparison each) {
        List<String> caption = new ArrayList<>();
        caption.add(
                (each.ours().measure() == Measure.P99 ? "Less" : "More") + " is better. Forks: " + each.forks() + ".");
        for (Score rival : each.rivals()) {
            caption.add("Holdfast against " + CandidateNames.label(Comparison.id(rival))
                    + (each.isUnfair(rival) ? " (unfair)" : "") + ": " + each.against(rival) + ".");
        }
        if (each.leadsByHandingOver()) {
            caption.add("The lead comes from handing over inside one JVM.");
        }
        List<Plots.Bar> bars = each.scores().stream()
                .map(score ->
                        SpeedCharts.bar(score.row(), new Plots.Value(score.value(), score.errorOrZero()), score.text()))
                .toList();
        return Plots.bars(Escapes.line(each.title()), String.join("\n", caption), bars);
    }
}
