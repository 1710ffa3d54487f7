package io.holdfast.bench.measure;

import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results of the forks that each cell of a run has had so far. */
public final class ForkResults {
    private final Map<Job, List<Outcome>> forks = new LinkedHashMap<>();

    /**
     * Takes over from an interrupted run. A round that some cells of a comparison still lack is dropped for all of them,
     * since the machine may be faster or slower now, and their ratios would show that.
     */
    public static ForkResults resuming(List<Job> jobs, List<CellForks> earlier) {
        ForkResults forkResults = new ForkResults();
        for (Job job : jobs) {
            earlier.stream()
                    .filter(cell -> cell.isOf(job))
                    .forEach(cell -> forkResults.forksOf(job).addAll(cell.forks()));
        }
        jobs.stream()
                .filter(job -> job.cell().lack().isEmpty())
                .collect(Collectors.groupingBy(ForkResults::comparison))
                .values()
                .forEach(forkResults::dropUnfinishedRound);
        return forkResults;
    }

    private static Setting comparison(Job job) {
        Setting setting = job.cell().setting();
        return job.cell().workload() == Workload.ONE_LOCK ? setting.withWorkload(Workload.HIERARCHY.id()) : setting;
    }

    private void dropUnfinishedRound(List<Job> compared) {
        // Every cell ends in the last round, so the rounds line up when they are counted from the end.
        int roundsLeft = compared.stream()
                .filter(job -> needs(job, job.effort().forks() - 1))
                .mapToInt(job -> job.effort().forks() - count(job))
                .max()
                .orElse(0);
        for (Job job : compared) {
            List<Outcome> own = forksOf(job);
            int kept = Math.max(0, job.effort().forks() - roundsLeft);
            own.subList(Math.min(kept, own.size()), own.size()).clear();
        }
    }

    /** Whether the cell has yet to run this fork, which counts from zero. One that has failed runs no more. */
    public boolean needs(Job job, int fork) {
        List<Outcome> own = forksOf(job);
        return own.size() <= fork && own.stream().allMatch(outcome -> outcome.failure() == null);
    }

    int count(Job job) {
        return forksOf(job).size();
    }

    void add(Job job, Outcome fork) {
        forksOf(job).add(fork);
    }

    /** Empty until the cell has had a fork. */
    public Optional<BenchRow> rowOf(Job job) {
        List<Outcome> own = forksOf(job);
        return own.isEmpty() ? Optional.empty() : Optional.of(ForkSummary.of(job.cell(), own));
    }

    /** The log of the fork that failed, or else of the first that fell short. */
    public Optional<String> logOf(Job job) {
        return forksOf(job).stream()
                .sorted(Comparator.comparing(fork -> fork.failure() == null))
                .flatMap(fork -> Stream.ofNullable(fork.log()))
                .findFirst();
    }

    public List<CellForks> measured() {
        return forks.entrySet().stream()
                .filter(cell -> !cell.getValue().isEmpty())
                .map(cell -> new CellForks(
                        cell.getKey().cell().candidate().id(),
                        cell.getKey().cell().setting(),
                        List.copyOf(cell.getValue())))
                .toList();
    }

    private List<Outcome> forksOf(Job job) {
        return forks.computeIfAbsent(job, any -> new ArrayList<>());
    }
}
