package io.holdfast.bench.measure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The order of a run. It has a round for each fork, in which every candidate has one JVM. The JVMs are warmed first and
 * then take turns, so that cells which are compared run within seconds of each other, however the machine drifts.
 *
 * <p>A cell with fewer forks than others joins in the last rounds. What matters least thus comes at the very end, where
 * a run that is out of time can drop it.
 */
public final class Schedule {
    private static final Duration JVM_OVERHEAD = Duration.ofSeconds(5);

    /** Code that first runs after the warm-up makes the JIT compiler throw away much of its work. */
    private static final int REHEARSED_CELLS = 4;

    /** One step of a run: warming a JVM, or measuring a fork. */
    public sealed interface Step {
        /** How long it takes if its warm-up runs to the limit. */
        Duration estimate();

        /** The round, counted from zero. */
        int round();

        /** Names the JVM that it needs. */
        String jvm();
    }

    /** Starts a new JVM, and warms it on these cells, which share the limit. */
    public record Rehearsal(int round, String jvm, List<Cell> cells, Duration limit) implements Step {
        @Override
        public Duration estimate() {
            return limit.plus(JVM_OVERHEAD);
        }
    }

    /** Measures one fork of a cell, counted from zero. */
    public record Timing(int round, int fork, Job job) implements Step {
        @Override
        public String jvm() {
            return job.jvm();
        }

        @Override
        public Duration estimate() {
            return job.estimate(fork);
        }
    }

    private Schedule() {}

    /** The steps for these jobs. A job whose candidate lacks the workload's kind of lock gets none. */
    public static List<Step> of(List<Job> jobs) {
        List<Step> steps = new ArrayList<>();
        int rounds = jobs.stream().mapToInt(job -> job.effort().forks()).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            int earlier = round;
            int left = rounds - round;
            List<Job> due = jobs.stream()
                    .filter(job ->
                            job.effort().forks() >= left && job.cell().lack().isEmpty())
                    .toList();
            steps.addAll(rehearsals(round, due));
            (round % 2 == 0 ? due : withCandidatesReversed(due))
                    .forEach(job -> steps.add(new Timing(earlier, job.effort().forks() - left, job)));
        }
        return steps;
    }

    /** The steps that a resumed run has left. A JVM that is still needed is warmed as it was the first time. */
    public static List<Step> remaining(List<Job> jobs, ForkResults forkResults) {
        List<Step> steps = of(jobs);
        List<Timing> due = steps.stream()
                .filter(Timing.class::isInstance)
                .map(Timing.class::cast)
                .filter(timing -> forkResults.needs(timing.job(), timing.fork()))
                .toList();
        return steps.stream()
                .filter(step -> step instanceof Rehearsal ? needJvmOf(step, due) : due.contains(step))
                .toList();
    }

    /** Whether any of the others runs in the very JVM of this step. */
    public static boolean needJvmOf(Step step, List<? extends Step> others) {
        return others.stream()
                .anyMatch(other -> other.round() == step.round() && other.jvm().equals(step.jvm()));
    }

    /** How long the steps take if every warm-up runs to its limit. */
    public static Duration estimate(List<Step> steps) {
        return steps.stream().map(Step::estimate).reduce(Duration.ZERO, Duration::plus);
    }

    /** Each JVM rehearses the first cells that it will run. */
    private static List<Rehearsal> rehearsals(int round, List<Job> jobs) {
        Map<String, Set<Cell>> cellsByJvm = new LinkedHashMap<>();
        for (Job job : jobs) {
            cellsByJvm
                    .computeIfAbsent(job.jvm(), any -> new LinkedHashSet<>())
                    .add(job.cell().unvaried());
        }
        List<Rehearsal> rehearsals = new ArrayList<>();
        cellsByJvm.forEach((jvm, cells) -> rehearsals.add(new Rehearsal(
                round,
                jvm,
                cells.stream().limit(REHEARSED_CELLS).toList(),
                jobs.get(0).effort().warmUpLimit())));
        return rehearsals;
    }

    private static List<Job> withCandidatesReversed(List<Job> jobs) {
        List<Job> reversed = new ArrayList<>(jobs);
        int from = 0;
        for (int to = 1; to <= jobs.size(); to++) {
            if (to == jobs.size()
                    || !jobs.get(to)
                            .cell()
                            .setting()
                            .equals(jobs.get(from).cell().setting())) {
                Collections.reverse(reversed.subList(from, to));
                from = to;
            }
        }
        return reversed;
    }
}
