package io.holdfast.bench.measure;

import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.LockKind;
import io.holdfast.catalog.Candidates;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One measurement to be made.
 *
 * @param rtt the delay added to each round trip; at zero there is no proxy
 */
public record Cell(Candidate candidate, Layout layout, Workload workload, Duration rtt, Variation variation) {
    /** From this many waiters on, a lock that polls can need more than a core of Redis. */
    private static final int OVERLOADING_WAITERS = 10_000;

    public static Cell of(String candidate, Setting setting) {
        return of(Candidates.byId(candidate), setting);
    }

    public static Cell of(Candidate candidate, Setting setting) {
        return new Cell(
                candidate,
                Layout.byId(setting.topology()),
                Workload.byId(setting.workload()),
                Duration.ofNanos(setting.rttMicros() * 1000),
                setting.variationOrNone());
    }

    /**
     * Every combination in which the candidate supports the layout, with the cells that will be compared next to each
     * other in time. Each hierarchy that can run is followed by its baseline.
     */
    public static List<Cell> combine(
            List<Candidate> candidates, List<Layout> layouts, List<Workload> workloads, List<Duration> rtts) {
        List<Cell> cells = new ArrayList<>();
        for (Duration rtt : rtts) {
            for (Layout layout : layouts) {
                for (Workload workload : workloads) {
                    candidates.stream()
                            .filter(candidate -> candidate.supports(layout))
                            .forEach(candidate -> cells.addAll(
                                    new Cell(candidate, layout, workload, rtt, Variation.NONE).withBaseline()));
                }
            }
        }
        return cells;
    }

    /** Each of the cells under each variation that applies to it, again with those that will be compared together. */
    public static List<Cell> vary(List<Cell> cells, List<Variation> variations) {
        return variations.stream()
                .flatMap(variation -> cells.stream()
                        .filter(cell -> cell.workload.admits(variation))
                        .filter(cell -> variation.frozen() == 0 || cell.layout == Layout.FIVE_MASTER)
                        .map(cell -> cell.with(variation)))
                .toList();
    }

    public Cell with(Variation other) {
        return new Cell(candidate, layout, workload, rtt, other);
    }

    private List<Cell> withBaseline() {
        return workload == Workload.HIERARCHY && lack().isEmpty()
                ? List.of(this, new Cell(candidate, layout, Workload.ONE_LOCK, rtt, variation))
                : List.of(this);
    }

    /** Why there is nothing to measure, if the candidate has no lock of the workload's kind. */
    public Optional<String> lack() {
        return candidate
                .lacks(workload.kind(), layout)
                .or(() -> variation.awaited() > 0 ? candidate.lacks(LockKind.ASYNC, layout) : Optional.empty())
                .or(() -> variation.held() > 0 && !candidate.features().contains(Feature.RENEWED)
                        ? Optional.of("It does not renew its lease, so the held names would expire.")
                        : Optional.empty());
    }

    boolean mayOverload() {
        return variation.awaited() >= OVERLOADING_WAITERS;
    }

    Cell unvaried() {
        return with(Variation.NONE);
    }

    public Setting setting() {
        return new Setting(layout.id(), workload.id(), rtt.toNanos() / 1000, null).with(variation);
    }
}
