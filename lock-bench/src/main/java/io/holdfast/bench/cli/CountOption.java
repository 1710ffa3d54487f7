package io.holdfast.bench.cli;

import io.holdfast.cli.support.BadInput;
import io.holdfast.internal.util.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a list of whole numbers as people type it. */
record CountOption(String option, int least, int most) {
    /** A group of digits such as the 000 of 1,000, which cannot be a value of its own. */
    private static final Pattern GROUP = Pattern.compile("0\\d+");

    /** Such as 1,500, which is read as a list if both its parts can be values. */
    private static final Pattern THOUSANDS = Pattern.compile("[1-9]\\d{0,2}(,\\d{3})+");

    /** A point needs a k or an M after it, since 10.000 is ten thousand in much of the world. */
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})|(\\d{1,9}(?:\\.\\d{1,3})?)([km])");

    /** The distinct values, in the order given. */
    List<Integer> parse(List<String> typed) {
        List<String> items = ChoiceOption.items(typed);
        if (items.isEmpty() && !typed.isEmpty()) {
            throw refusal("", "");
        }
        return typed.stream()
                .flatMap(word -> ChoiceOption.items(List.of(word)).stream().map(item -> parse(item, word)))
                .distinct()
                .toList();
    }

    private int parse(String item, String word) {
        Matcher number = FORM.matcher(item.replace("_", "").toLowerCase(Locale.ROOT));
        if (!number.matches()) {
            throw refusal(item, " Write a whole number.");
        }
        long value = number.group(1) != null
                ? Long.parseLong(number.group(1))
                : new BigDecimal(number.group(2))
                        .movePointRight("k".equals(number.group(3)) ? 3 : 6)
                        .longValueExact();
        if (GROUP.matcher(item).matches()
                || (value < least && THOUSANDS.matcher(word).matches())) {
            throw new BadInput("Cannot use " + Text.quote(word) + " for " + option
                    + ". A comma separates values, so write a thousand as 1000.");
        }
        if (value < least || value > most) {
            throw refusal(item, "");
        }
        return (int) value;
    }

    private BadInput refusal(String typed, String advice) {
        return new BadInput("Cannot use " + Text.quote(typed) + " for " + option + ". It takes " + least + " to " + most
                + "." + advice);
    }
}
