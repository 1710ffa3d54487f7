package io.holdfast.chaos;

import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.chaos.scenario.Scenarios;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which cells to play. Making a plan starts nothing.
 *
 * @param trials by scenario and then by candidate, those that do not apply included
 * @param parallelism how many cells run at once, each on servers of its own
 */
public record ChaosPlan(List<ChaosTrial> trials, int parallelism) {
    /** A cell mostly waits for leases to run out. */
    private static final int CELLS_PER_CORE = 4;

    private static final int MAX_DEFAULT_PARALLELISM = 16;
    /** Five seconds from the fault to the end on average, and two to start and stop servers and clients. */
    private static final Duration TYPICAL_CELL = Duration.ofSeconds(7);

    private static final List<String> QUICK_CANDIDATES = List.of(
            "jedis",
            "redisson",
            "redisson-fenced",
            "spring",
            "spring-default",
            "shedlock",
            "zookeeper",
            "v1",
            "setnx",
            "v2",
            "v3",
            "v4");
    private static final List<String> QUICK_SCENARIOS = List.of(
            "race",
            "crash-while-acquiring",
            "long-work",
            "late-release",
            "release-race",
            "reentry",
            "holder-pause",
            "interrupted-acquire",
            "partition",
            "server-restart",
            "server-restart-fsync",
            "failover",
            "minority-frozen",
            "master-restarts-empty",
            "slot-migration");

    public ChaosPlan {
        trials = List.copyOf(trials);
        if (parallelism < 1) {
            throw new IllegalArgumentException("At least one cell must run at a time, not " + parallelism + ".");
        }
    }

    /**
     * The cells that pass all three filters, and the control. An empty filter passes everything.
     *
     * @throws IllegalArgumentException if an id is unknown, listing the known ones
     */
    public static ChaosPlan select(
            Collection<String> candidateIds, Collection<String> scenarioIds, Collection<Layout> layouts) {
        List<String> candidates =
                candidateIds.stream().map(id -> Candidates.byId(id).id()).toList();
        List<String> scenarios =
                scenarioIds.stream().map(id -> Scenarios.byId(id).id()).toList();
        return of(
                Candidates.all().stream()
                        .filter(each -> candidates.isEmpty() || candidates.contains(each.id()))
                        .toList(),
                Scenarios.all().stream()
                        .filter(each -> scenarios.isEmpty() || scenarios.contains(each.id()))
                        .filter(each -> layouts.isEmpty() || layouts.contains(each.layout()))
                        .toList());
    }

    /** A short selection: the cells that show the largest differences between the locks. */
    public static ChaosPlan quick() {
        return select(QUICK_CANDIDATES, QUICK_SCENARIOS, List.of());
    }

    /** Each of these locks under each of these faults, and after them the control. */
    public static ChaosPlan of(List<Candidate> candidates, List<Scenario> scenarios) {
        List<Candidate> played = Stream.concat(
                        candidates.stream().filter(each -> !each.equals(Candidates.control())),
                        Stream.of(Candidates.control()))
                .toList();
        int cores = Runtime.getRuntime().availableProcessors();
        return new ChaosPlan(
                scenarios.stream()
                        .flatMap(scenario -> played.stream().map(candidate -> new ChaosTrial(candidate, scenario)))
                        .toList(),
                Math.min(CELLS_PER_CORE * cores, MAX_DEFAULT_PARALLELISM));
    }

    /** With these locks too, under each of the same faults. */
    public ChaosPlan with(List<Candidate> more) {
        List<Candidate> candidates = Stream.concat(
                        trials.stream().map(ChaosTrial::candidate).distinct(), more.stream())
                .toList();
        return of(
                        candidates,
                        trials.stream().map(ChaosTrial::scenario).distinct().toList())
                .withParallelism(parallelism);
    }

    public ChaosPlan withParallelism(int cells) {
        return new ChaosPlan(trials, cells);
    }

    /** How many cells will really be played. */
    public long applicable() {
        return trials.stream().filter(ChaosTrial::isApplicable).count();
    }

    /** Roughly how long it takes on an idle machine. */
    public Duration estimate() {
        return TYPICAL_CELL.multipliedBy((applicable() + parallelism - 1) / parallelism);
    }
}
