package io.holdfast.bench.report.chart;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.FieldPosition;
import java.text.NumberFormat;
import java.text.ParsePosition;
import java.util.function.DoubleFunction;

/** Short labels for an axis, the same in every locale. */
public final class Scale {
    private static final MathContext DIGITS = new MathContext(3);

    private Scale() {}

    /** Such as 12.5k. */
    static String count(double value) {
        if (value >= 1e6) {
            return digits(value / 1e6) + "M";
        }
        return value >= 1e3 ? digits(value / 1e3) + "k" : digits(value);
    }

    /** Such as 1.25 ms. */
    public static String time(double micros) {
        if (micros >= 999_500) {
            return digits(micros / 1e6) + " s";
        }
        return micros >= 999.5 ? digits(micros / 1e3) + " ms" : digits(micros) + " µs";
    }

    private static String digits(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).round(DIGITS).stripTrailingZeros().toPlainString()
                : "?";
    }

    /** JFreeChart takes its labels from nothing but a {@link NumberFormat}. */
    static NumberFormat asFormat(DoubleFunction<String> label) {
        return new NumberFormat() {
            private static final long serialVersionUID = 1L;

            @Override
            public StringBuffer format(double value, StringBuffer to, FieldPosition position) {
                return to.append(label.apply(value));
            }

            @Override
            public StringBuffer format(long value, StringBuffer to, FieldPosition position) {
                return to.append(label.apply((double) value));
            }

            @Override
            public Number parse(String text, ParsePosition position) {
                throw new UnsupportedOperationException("Labels are only written.");
            }
        };
    }
}
