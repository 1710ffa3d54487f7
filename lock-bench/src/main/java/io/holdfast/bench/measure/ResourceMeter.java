package io.holdfast.bench.measure;

import com.sun.management.ThreadMXBean;
import io.holdfast.bench.results.Figures;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;

/** Measures the servers' CPU time and this JVM's allocations, from its creation on. */
final class ResourceMeter {
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private final List<DataServer> servers;
    private final double cpuSecondsBefore;
    private final OptionalLong busMessagesBefore;
    private final Map<Long, Long> allocatedBefore;

    ResourceMeter(List<DataServer> servers) {
        this.servers = servers;
        this.cpuSecondsBefore = cpuSeconds();
        this.busMessagesBefore = busMessages();
        this.allocatedBefore = allocatedByThread();
    }

    /** {@code turns} has each thread's number of operations. */
    Figures.Cost cost(LongSummaryStatistics turns) {
        double operations = Math.max(1, turns.getSum());
        long allocated = allocatedByThread().entrySet().stream()
                .mapToLong(thread -> thread.getValue() - allocatedBefore.getOrDefault(thread.getKey(), 0L))
                .sum();
        return new Figures.Cost(
                servers.isEmpty() ? null : (cpuSeconds() - cpuSecondsBefore) * 1e6 / operations,
                allocated / operations,
                turns.getCount() == 1 ? null : (double) turns.getMin() / Math.max(1, turns.getMax()),
                busMessagesBefore.isEmpty()
                        ? null
                        : (busMessages().orElseThrow() - busMessagesBefore.getAsLong()) / operations);
    }

    private OptionalLong busMessages() {
        return servers.stream()
                .flatMapToLong(server -> server.busMessages().stream())
                .reduce(Long::sum);
    }

    private double cpuSeconds() {
        return servers.stream()
                .flatMap(server -> server.info("cpu").entrySet().stream())
                .filter(field ->
                        field.getKey().equals("used_cpu_user") || field.getKey().equals("used_cpu_sys"))
                .mapToDouble(field -> Double.parseDouble(field.getValue()))
                .sum();
    }

    private static Map<Long, Long> allocatedByThread() {
        long[] ids = THREADS.getAllThreadIds();
        long[] bytes = THREADS.getThreadAllocatedBytes(ids);
        Map<Long, Long> byThread = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            // A thread that has just ended shows -1.
            if (bytes[i] >= 0) {
                byThread.put(ids[i], bytes[i]);
            }
        }
        return byThread;
    }
}
