package io.holdfast.bench.measure;

import io.holdfast.bench.measure.Schedule.Rehearsal;
import io.holdfast.bench.results.BenchRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the steps of a {@link Schedule}. A cell that fails, crashes or hangs becomes a row that says so, and its
 * candidate goes on in a new JVM, warmed like the first.
 */
public final class Session implements AutoCloseable {
    private final Function<Order, Duration> patience;
    private final Map<String, Jvm> jvms = new ConcurrentHashMap<>();
    private final Map<String, List<Order>> rehearsals = new HashMap<>();
    private final Tally tally;
    private final Order.@Nullable Place place;
    private boolean closed;

    public Session(Tally tally) {
        this(tally, Order::patience);
    }

    Session(Tally tally, Function<Order, Duration> patience) {
        this(tally, patience, null);
    }

    Session(Tally tally, Function<Order, Duration> patience, Order.@Nullable Place place) {
        this.place = place;
        this.tally = tally;
        this.patience = patience;
    }

    public void rehearse(Rehearsal rehearsal) throws IOException, InterruptedException {
        Duration share = rehearsal.limit().dividedBy(rehearsal.cells().size());
        List<Order> orders = new ArrayList<>();
        if (!share.isZero()) {
            rehearsal.cells().forEach(cell -> orders.add(Order.toRehearse(cell, share)));
        }
        rehearsals.put(rehearsal.jvm(), orders);
        replaceJvm(rehearsal.jvm());
    }

    /** Measures one more fork, unless an earlier one failed. Returns the cell's row with all its forks so far. */
    public BenchRow measure(Job job) throws IOException, InterruptedException {
        if (tally.needs(job, job.effort().forks() - 1)) {
            Jvm jvm = jvms.get(job.jvm());
            if (jvm == null || !jvm.isUsable()) {
                jvm = replaceJvm(job.jvm());
            }
            Order order = Order.toMeasure(job.cell(), job.effort());
            tally.add(job, run(jvm, order));
        }
        return tally.rowOf(job).orElseThrow();
    }

    private Order.Outcome run(Jvm jvm, Order order) throws InterruptedException {
        if (place == null) {
            return jvm.run(order, patience.apply(order));
        }
        return jvm.run(order.at(place), patience.apply(order)).withMessages(place.redis()::withoutPassword);
    }

    /** Null once the session is closed, which Ctrl-C may do at any moment. */
    private synchronized @Nullable Jvm startJvm(String name) throws IOException {
        if (closed) {
            return null;
        }
        Jvm jvm = new Jvm();
        Jvm former = jvms.put(name, jvm);
        if (former != null) {
            former.close();
        }
        return jvm;
    }

    private Jvm replaceJvm(String name) throws IOException, InterruptedException {
        Jvm jvm = startJvm(name);
        if (jvm == null) {
            ChildProcesses.stallIfStopping();
            throw new IllegalStateException("The session is closed.");
        }
        List<Order> orders = Objects.requireNonNullElseGet(rehearsals.get(name), ArrayList::new);
        for (Order order : orders) {
            run(jvm, order);
            if (!jvm.isUsable()) {
                // The cell will show what is wrong with it when its own turn comes.
                orders.remove(order);
                return replaceJvm(name);
            }
        }
        return jvm;
    }

    @Override
    public synchronized void close() {
        closed = true;
        jvms.values().forEach(Jvm::close);
    }
}
