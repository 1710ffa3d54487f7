package io.holdfast.bench.measure;

import io.holdfast.bench.results.Setting;
import io.holdfast.candidates.Candidate;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One measurement to be made.
 *
 * @param rtt the delay added to each round trip; at zero there is no proxy
 */
public record Cell(Candidate candidate, Layout layout, Workload workload, Duration rtt) {

    /** Every combination that can run, with the cells that will be compared next to each other in time. */
    public static List<Cell> combine(
            List<Candidate> candidates, List<Layout> layouts, List<Workload> workloads, List<Duration> rtts) {
        List<Cell> cells = new ArrayList<>();
        for (Duration rtt : rtts) {
            for (Layout layout : layouts) {
                for (Workload workload : workloads) {
                    candidates.stream()
                            .filter(candidate -> candidate.supports(layout))
                            .forEach(candidate -> cells.add(new Cell(candidate, layout, workload, rtt)));
                }
            }
        }
        return cells;
    }

    public Setting setting() {
        return new Setting(layout.id(), workload.id(), rtt.toNanos() / 1000);
    }
}
