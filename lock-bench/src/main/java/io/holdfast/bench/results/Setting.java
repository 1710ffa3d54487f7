package io.holdfast.bench.results;

import org.jspecify.annotations.Nullable;

/**
 * The conditions of a measurement. Rows with equal settings can be compared.
 *
 * @param rttMicros the delay added to each round trip
 * @param variation null if the workload ran as it is defined
 */
public record Setting(
        String topology,
        String workload,
        long rttMicros,
        @Nullable Variation variation) {

    /** A workload as it is defined, with no added delay. */
    public static Setting plain(String topology, String workload) {
        return new Setting(topology, workload, 0, null);
    }

    /** This setting with another variation, which may be {@link Variation#NONE}. */
    public Setting with(Variation other) {
        return new Setting(topology, workload, rttMicros, other.equals(Variation.NONE) ? null : other);
    }

    public Variation variationOrNone() {
        return variation == null ? Variation.NONE : variation;
    }

    /** Whether callers arrive at a set rate. The throughput is then that rate, and the waits tell the locks apart. */
    public boolean hasSetRate() {
        return workload.equals(Orders.WORKLOAD);
    }

    public Setting withWorkload(String other) {
        return new Setting(topology, other, rttMicros, variation);
    }
}
