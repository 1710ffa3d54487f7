package io.holdfast.bench.report;

import java.math.BigDecimal;
import java.util.Locale;

/** Figures as the tables show them, the same in every locale. */
public final class Numbers {
    private Numbers() {}

    public static String whole(double value) {
        return String.format(Locale.ROOT, "%,.0f", value);
    }

    static String hundredths(double value) {
        return String.format(Locale.ROOT, "%,.2f", value);
    }

    static String percent(double share) {
        return whole(share * 100) + "%";
    }

    /** The exact value of so many thousandths, without trailing zeros. */
    public static String thousandths(long count) {
        return BigDecimal.valueOf(count, 3).stripTrailingZeros().toPlainString();
    }
}
