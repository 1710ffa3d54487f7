package io.holdfast.bench.results;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.math3.distribution.IntegerDistribution;
import org.apache.commons.math3.distribution.UniformIntegerDistribution;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well19937c;

/**
 * The traffic of the workload {@code orders}.
 *
 * @param skew the exponent of the names' Zipf distribution; at zero all are equally likely
 * @param perSecond the mean rate at which callers arrive
 */
public record Orders(int names, double skew, long shortestHoldMicros, long longestHoldMicros, int perSecond) {
    public static final String WORKLOAD = "orders";
    public static final Orders USUAL = new Orders(10_000, 0.99, 5000, 20_000, 200);

    /** Draws the ranks of names, where 1 is the hottest. */
    public IntegerDistribution ranks(RandomGenerator random) {
        return skew == 0 ? new UniformIntegerDistribution(random, 1, names) : new ZipfDistribution(random, names, skew);
    }

    public double meanHoldSeconds() {
        return (shortestHoldMicros + longestHoldMicros) / 2e6;
    }

    /** The share of the time that the holds alone ask of the hottest name. Above 1, no lock can serve all its callers. */
    public double hottestBusy() {
        return perSecond * ranks(new Well19937c(0)).probability(1) * meanHoldSeconds();
    }

    /** The same traffic at the rate that keeps the hottest name busy for this share of the time. */
    public Orders withHottestBusy(double share) {
        return at((int) Math.round(perSecond * share / hottestBusy()));
    }

    public Orders at(int rate) {
        return new Orders(names, skew, shortestHoldMicros, longestHoldMicros, rate);
    }

    /** A few words on each part that differs from {@link #USUAL}. */
    List<String> describe() {
        List<String> words = new ArrayList<>();
        if (names != USUAL.names) {
            words.add("names " + names);
        }
        if (skew != USUAL.skew) {
            words.add("skew " + BigDecimal.valueOf(skew).stripTrailingZeros().toPlainString());
        }
        if (shortestHoldMicros != USUAL.shortestHoldMicros || longestHoldMicros != USUAL.longestHoldMicros) {
            words.add("hold us " + shortestHoldMicros + "-" + longestHoldMicros);
        }
        if (perSecond != USUAL.perSecond) {
            words.add("rate " + perSecond);
        }
        return words;
    }
}
