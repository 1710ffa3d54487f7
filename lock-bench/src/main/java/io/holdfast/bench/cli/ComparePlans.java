package io.holdfast.bench.cli;

import static io.holdfast.bench.measure.Workload.ALONE;
import static io.holdfast.bench.measure.Workload.FRESH_NAMES;
import static io.holdfast.bench.measure.Workload.HIERARCHY;
import static io.holdfast.bench.measure.Workload.HOT_CLIENTS;
import static io.holdfast.bench.measure.Workload.HOT_THREADS;
import static io.holdfast.bench.measure.Workload.MANY_NAMES;
import static io.holdfast.bench.measure.Workload.ONE_LOCK;
import static io.holdfast.bench.measure.Workload.ORDERS;
import static io.holdfast.bench.measure.Workload.READ_MOSTLY;
import static io.holdfast.bench.measure.Workload.REENTRY;
import static io.holdfast.testkit.Layout.CLUSTER;
import static io.holdfast.testkit.Layout.FIVE_MASTER;
import static io.holdfast.testkit.Layout.MASTER_REPLICA;
import static io.holdfast.testkit.Layout.SINGLE;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The cells of {@code compare}, in the order in which they run. On each topology {@code many-names} comes first, since it
 * makes the most calls and so warms the most code.
 */
final class ComparePlans {
    /** For the cells of the headline. The others have one. */
    private static final int HEADLINE_FORKS = 3;

    private static final Duration FULL_LIMIT = Duration.ofMinutes(65);

    /** Forks differ by more than the seconds of one fork do, so the time goes to more forks and not to longer ones. */
    private static final Duration FULL_MEASUREMENT = Duration.ofSeconds(2);

    private static final String JEDIS = "jedis";
    private static final String LETTUCE = "lettuce";
    private static final String ADAPTER = "redisson-adapter";
    private static final String REDISSON = "redisson";
    private static final String FAIR_REDISSON = "redisson-fair";
    private static final String FENCED_REDISSON = "redisson-fenced";
    private static final String SPRING = "spring";
    private static final String POLLING_SPRING = "spring-spin";
    private static final String DEFAULT_SPRING = "spring-default";
    private static final String SHEDLOCK = "shedlock";
    private static final String FLOOR = "v4";
    private static final String ZOOKEEPER = "zookeeper";
    private static final String ETCD = "etcd";
    private static final String POSTGRES = "postgres";

    /** The fresh names come last, since a store that outlasts its cells goes on clearing them away. */
    private static final List<Workload> HEADLINE =
            List.of(MANY_NAMES, HOT_THREADS, HOT_CLIENTS, ALONE, ORDERS, FRESH_NAMES);

    private static final long ONE_MILLISECOND = 1000;
    private static final double VERY_BUSY = 0.8;

    private final Effort effort;
    private final List<Job> jobs = new ArrayList<>();

    private ComparePlans(Effort effort) {
        this.effort = effort;
    }

    /** One thread for every backend and topology. The busier workloads on one server, for two of them. */
    static BenchPlan quick() {
        ComparePlans plan = new ComparePlans(Effort.QUICK);
        plan.once(on(SINGLE, MANY_NAMES), JEDIS, REDISSON);
        plan.once(on(SINGLE, HOT_THREADS), JEDIS, REDISSON);
        for (Layout layout : Layout.values()) {
            plan.once(on(layout, ALONE), JEDIS, LETTUCE, ADAPTER, REDISSON);
        }
        plan.searched(1, on(SINGLE, ORDERS), JEDIS, REDISSON);
        plan.searched(1, on(SINGLE, FRESH_NAMES), JEDIS, REDISSON);
        return new BenchPlan(plan.jobs, plan.effort);
    }

    /** In falling order of what a reader needs, since a run that is out of time drops cells from the end. */
    static BenchPlan full() {
        ComparePlans plan = new ComparePlans(Effort.FULL.withTimes(Effort.FULL.warmUpLimit(), FULL_MEASUREMENT));
        plan.everyJvm();
        plan.inSharedJvms();
        plan.delayed();
        plan.otherTopologies();
        plan.hotNames();
        plan.once(on(SINGLE, MANY_NAMES), FENCED_REDISSON);
        plan.otherKinds();
        HEADLINE.forEach(workload -> plan.once(on(SINGLE, workload), ADAPTER));
        plan.curves();
        return new BenchPlan(plan.jobs, plan.effort, FULL_LIMIT);
    }

    private void everyJvm() {
        for (Workload workload : HEADLINE) {
            searched(HEADLINE_FORKS, on(SINGLE, workload), FLOOR, LETTUCE, JEDIS, REDISSON, SPRING);
            headline(on(SINGLE, workload), POSTGRES);
            once(on(SINGLE, workload), ZOOKEEPER, ETCD);
        }
    }

    /** These share the JVM of another lock. They run after its main cells, so as not to disturb its compiled code. */
    private void inSharedJvms() {
        for (Workload workload : HEADLINE) {
            Setting setting = on(SINGLE, workload);
            searched(HEADLINE_FORKS, setting, POLLING_SPRING);
            headline(setting, DEFAULT_SPRING);
        }
        headline(on(SINGLE, FRESH_NAMES), "v4-pipelined");
        HEADLINE.forEach(workload -> headline(on(SINGLE, workload), SHEDLOCK));
    }

    private void delayed() {
        Setting hot = new Setting(SINGLE.id(), HOT_THREADS.id(), ONE_MILLISECOND, null);
        headline(hot, FLOOR, JEDIS, REDISSON, DEFAULT_SPRING, SHEDLOCK, POSTGRES);
        Setting busy = new Setting(
                SINGLE.id(),
                ORDERS.id(),
                ONE_MILLISECOND,
                Variation.NONE.with(Orders.USUAL.withHottestBusy(VERY_BUSY)));
        headline(busy, FLOOR, LETTUCE, JEDIS, REDISSON, FENCED_REDISSON, FAIR_REDISSON);
        headline(busy, SPRING, POLLING_SPRING, SHEDLOCK);
    }

    private void otherTopologies() {
        once(on(MASTER_REPLICA, MANY_NAMES), JEDIS, REDISSON);
        HEADLINE.forEach(workload -> once(on(MASTER_REPLICA, workload), ZOOKEEPER, ETCD));
        once(on(CLUSTER, MANY_NAMES), JEDIS, REDISSON);
        // For the traffic between the nodes that a hand-over causes.
        once(on(CLUSTER, HOT_CLIENTS), JEDIS);
        for (Workload workload : List.of(MANY_NAMES, HOT_CLIENTS, ALONE)) {
            once(on(FIVE_MASTER, workload), JEDIS, REDISSON);
        }
        once(on(FIVE_MASTER, ALONE).with(new Variation(0, 0, 0, 0, 0, 2)), JEDIS);
    }

    /** These show how much of the lead on a hot name is left without passing it inside a client, or with real work. */
    private void hotNames() {
        for (Workload workload : List.of(HOT_THREADS, HOT_CLIENTS)) {
            once(on(SINGLE, workload), "jedis-fair", FAIR_REDISSON);
        }
        once(on(SINGLE, HOT_THREADS).with(new Variation(0, 0, ONE_MILLISECOND, 0, 0, 0)), JEDIS, REDISSON);
    }

    private void otherKinds() {
        headline(on(SINGLE, READ_MOSTLY), JEDIS, REDISSON);
        once(on(SINGLE, REENTRY), JEDIS, REDISSON);
        once(on(SINGLE, HIERARCHY), JEDIS, REDISSON);
        once(on(SINGLE, ONE_LOCK), JEDIS);
    }

    /** The held and awaited names come last, because a cell that overloads its candidate forces a new JVM. */
    private void curves() {
        curve(on(SINGLE, HOT_THREADS), Axis.THREADS, 4, 256);
        curve(on(SINGLE, HOT_CLIENTS), Axis.CLIENTS, 2, 32);
        curve(on(SINGLE, MANY_NAMES), Axis.HELD, 1000, 100_000);
        curve(on(SINGLE, MANY_NAMES), Axis.AWAITED, 10, 1000);
    }

    private void curve(Setting setting, Axis axis, int... points) {
        for (int point : points) {
            once(axis.move(setting, point), JEDIS, REDISSON);
        }
    }

    /** Where the workload has a highest rate, the last fork searches for it. All do for orders, whose rate is in the headline. */
    private void searched(int forks, Setting setting, String... candidates) {
        int searches = setting.workload().equals(ORDERS.id()) ? forks : 1;
        add(effort.withForks(forks).withSearches(searches, Effort.USUAL_P99), setting, candidates);
    }

    private void headline(Setting setting, String... candidates) {
        add(effort.withForks(HEADLINE_FORKS), setting, candidates);
    }

    private void once(Setting setting, String... candidates) {
        add(effort, setting, candidates);
    }

    private void add(Effort usual, Setting setting, String... candidates) {
        for (String candidate : candidates) {
            Cell cell = Cell.of(candidate, setting);
            jobs.add(new Job(cell, usual.suitedTo(cell)));
        }
    }

    private static Setting on(Layout layout, Workload workload) {
        return Setting.plain(layout.id(), workload.id());
    }
}
