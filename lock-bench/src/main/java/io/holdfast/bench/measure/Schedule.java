package io.holdfast.bench.measure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The order of a run. It has a round for each fork, in which every candidate has one JVM. The JVMs are warmed first and
 * then take turns, so that cells which are compared run within seconds of each other, however the machine drifts.
 */
public final class Schedule {
    private static final Duration JVM_OVERHEAD = Duration.ofSeconds(4);

    /** Something that takes time. */
    public sealed interface Step {
        /** How long it takes if its warm-up runs to the limit. */
        Duration guess();
    }

    /** Gives a candidate a new JVM, and warms it on these cells, which share the limit. */
    public record Rehearsal(String candidate, List<Cell> cells, Duration limit) implements Step {
        @Override
        public Duration guess() {
            return limit.plus(JVM_OVERHEAD);
        }
    }

    /** Measures one fork of a cell. */
    public record Timing(Job job) implements Step {
        @Override
        public Duration guess() {
            return job.guess();
        }
    }

    private Schedule() {}

    /** Jobs whose candidate lacks the lock take no step. */
    public static List<Step> of(List<Job> jobs) {
        List<Step> steps = new ArrayList<>();
        int rounds = jobs.stream().mapToInt(job -> job.effort().forks()).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            int earlier = round;
            List<Job> due = jobs.stream()
                    .filter(job -> job.effort().forks() > earlier && job.cell().lack().isEmpty())
                    .toList();
            steps.addAll(rehearsals(due));
            (round % 2 == 0 ? due : withCandidatesReversed(due)).forEach(job -> steps.add(new Timing(job)));
        }
        return steps;
    }

    /** Each candidate's first cell on a free lock, and its first on a contended one. */
    private static List<Rehearsal> rehearsals(List<Job> jobs) {
        Map<String, Map<Boolean, Cell>> firsts = new LinkedHashMap<>();
        for (Job job : jobs) {
            firsts.computeIfAbsent(job.candidate(), any -> new LinkedHashMap<>())
                    .putIfAbsent(job.cell().workload().isContended(), job.cell().unvaried());
        }
        List<Rehearsal> rehearsals = new ArrayList<>();
        firsts.forEach((candidate, cells) -> rehearsals.add(new Rehearsal(
                candidate, List.copyOf(cells.values()), jobs.get(0).effort().warmUpLimit())));
        return rehearsals;
    }

    private static List<Job> withCandidatesReversed(List<Job> jobs) {
        List<Job> reversed = new ArrayList<>(jobs);
        int from = 0;
        for (int to = 1; to <= jobs.size(); to++) {
            if (to == jobs.size()
                    || !jobs.get(to).cell().setting().equals(jobs.get(from).cell().setting())) {
                Collections.reverse(reversed.subList(from, to));
                from = to;
            }
        }
        return reversed;
    }
}
