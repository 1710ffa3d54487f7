package io.holdfast.bench.measure;

import io.holdfast.bench.results.Variation;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operations of each {@link Workload}, and the sections in which the threads of one load would meet. */
final class Operations {
    private static final String HOT_NAME = "bench:hot";
    private static final String PRODUCT = "bench:stock";
    private static final int READS_PER_WRITE = 9;
    private static final int WAREHOUSES = 8;
    private static final int REGIONS = 2;
    private static final long COMPUTATION_MICROS = 50;
    private static final Work QUERY = Work.waiting(Duration.ofMillis(1));
    private static final Work TRANSACTION = Work.waiting(Duration.ofMillis(5));

    /** Counts for the whole JVM, since a store may outlast a cell. */
    private static final AtomicLong FRESH_NAMES_USED = new AtomicLong();

    private final Workload workload;
    private final Work computation;
    private final OrderTraffic orders;
    private final OverlapDetector exclusive = new OverlapDetector("two threads held the lock at once");
    private final OverlapDetector document = new OverlapDetector("a writer held the lock along with another thread");
    private final OverlapDetector product = new OverlapDetector("the product was counted during a deduction");
    private final List<OverlapDetector> warehouses = Stream.generate(
                    () -> new OverlapDetector("two threads held one warehouse at once"))
            .limit(WAREHOUSES)
            .toList();

    Operations(Workload workload, Variation variation) {
        this.workload = workload;
        this.computation = Work.spinning(variation.workMicros() > 0 ? variation.workMicros() : COMPUTATION_MICROS);
        this.orders = new OrderTraffic(variation.ordersOrUsual(), variation.timeoutOrUsual());
    }

    Operation of(CandidateClient client, int thread) {
        return switch (workload) {
            case ALONE, MANY_NAMES -> Operation.under(client.lock("bench:" + thread), Work.NONE);
            case HOT_CLIENTS, HOT_THREADS -> Operation.under(client.lock(HOT_NAME), exclusive.alone(computation));
            case ORDERS -> orders.warmUp(client, thread);
            case FRESH_NAMES ->
                () -> Operation.under(client.lock("bench:fresh:" + FRESH_NAMES_USED.incrementAndGet()), Work.NONE)
                        .run();
            case REENTRY -> Operation.reentering(client.lock("bench:" + thread));
            case READ_MOSTLY -> readOrWrite(client.readWriteLock(HOT_NAME));
            case HIERARCHY ->
                Operation.anyOf(IntStream.range(0, WAREHOUSES)
                        .mapToObj(warehouse -> deduction(client, warehouse))
                        .toList());
            case ONE_LOCK -> Operation.under(client.lock(PRODUCT), exclusive.alone(TRANSACTION));
        };
    }

    Timetable timetable(List<CandidateClient> clients, int perSecond) {
        return workload == Workload.ORDERS ? orders.timetable(clients, perSecond) : Timetable.even(perSecond);
    }

    /** The count of the whole product, in the workloads that have one. */
    Operation count(CandidateClient client) {
        return workload == Workload.HIERARCHY
                ? Operation.under(client.pathLock(List.of(PRODUCT)), product.alone(TRANSACTION))
                : of(client, 0);
    }

    private Operation readOrWrite(CandidateClient.ReadWrite lock) {
        List<Operation> mix = new ArrayList<>(
                Collections.nCopies(READS_PER_WRITE, Operation.under(lock.read(), document.shared(QUERY))));
        mix.add(Operation.under(lock.write(), document.alone(QUERY)));
        return Operation.anyOf(mix);
    }

    private Operation deduction(CandidateClient client, int warehouse) {
        CandidateLock lock =
                client.pathLock(List.of(PRODUCT, "region-" + (warehouse % REGIONS), "warehouse-" + warehouse));
        return Operation.under(lock, product.shared(warehouses.get(warehouse).alone(TRANSACTION)));
    }
}
