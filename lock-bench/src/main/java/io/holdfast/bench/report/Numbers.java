package io.holdfast.bench.report;

import io.holdfast.bench.results.Figures;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Figures as the tables show them, the same in every locale. */
public final class Numbers {
    static final String NONE = "-";

    private Numbers() {}

    public static String whole(double value) {
        return shown("%,.0f", value);
    }

    static String wholeOrNone(@Nullable Double value) {
        return value == null ? NONE : whole(value);
    }

    static String hundredths(@Nullable Double value) {
        return value == null ? NONE : shown("%,.2f", value);
    }

    /** A cell that finished no operation leaves nothing to divide by. */
    private static String shown(String format, double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : NONE;
    }

    static String ratio(@Nullable Double ratio) {
        return ratio == null || !Double.isFinite(ratio) ? NONE : hundredths(ratio) + "x";
    }

    /** The operations per second, such as "1,200 ± 120". */
    static String withError(Figures figures) {
        return whole(figures.operationsPerSecond()) + " ± " + whole(figures.error());
    }

    /** Such as "3", or "2 to 3". */
    static String range(List<Integer> counts) {
        if (counts.isEmpty()) {
            return NONE;
        }
        int least = Collections.min(counts);
        int most = Collections.max(counts);
        return least == most ? Integer.toString(least) : least + " to " + most;
    }

    static String percent(double share) {
        return whole(share * 100) + "%";
    }

    /** The exact value of so many thousandths, without trailing zeros. */
    static String thousandths(long count) {
        return BigDecimal.valueOf(count, 3).stripTrailingZeros().toPlainString();
    }
}
