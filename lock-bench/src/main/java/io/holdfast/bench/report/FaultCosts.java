package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Words and signs for what a fault cost: how long nothing was granted, and what became of the holder. */
final class FaultCosts {
    static final String OUTAGE = "the longest time, in seconds, for which a lock that nobody held was not granted";

    /** A smaller gap between two locks' outages may come from the pauses between calls, or from a busy machine. */
    private static final long NOTICEABLE_MILLIS = 500;

    private static final int MOST_GAPS_NAMED = 3;

    enum Holder {
        KEPT("●", "the holder kept its lock"),
        WARNED("◐", "the holder was told to stop"),
        LOST("○", "the holder lost its lock");

        final String sign;
        final String meaning;

        Holder(String sign, String meaning) {
            this.sign = sign;
            this.meaning = meaning;
        }
    }

    private FaultCosts() {}

    static Optional<Holder> holder(ChaosRow row) {
        String recorded = row.cost() == null ? null : row.cost().holder();
        return Arrays.stream(Holder.values())
                .filter(holder -> holder.name().equalsIgnoreCase(recorded))
                .findFirst();
    }

    /** A few characters for a cell of the matrix, such as "2.3" or "&gt;12"; none if it was not recorded. */
    static String seconds(ChaosRow row) {
        long millis = outageMillis(row);
        if (row.cost() == null || millis < 0) {
            return "";
        }
        if (!row.cost().outageEnded()) {
            return ">" + millis / 1000;
        }
        return String.format(Locale.ROOT, millis >= 50 && millis < 9950 ? "%.1f" : "%.0f", millis / 1000.0);
    }

    /** Both parts in words, such as "2.3 s without a grant; the holder kept its lock". */
    static String of(ChaosRow row) {
        List<String> parts = new ArrayList<>();
        if (outageMillis(row) >= 0) {
            parts.add(outage(row) + " without a grant");
        }
        holder(row).ifPresent(holder -> parts.add(holder.meaning));
        return String.join("; ", parts);
    }

    /**
     * The worst of one lock's cells; empty if none has a cost. The longest outage is often a lease that every lock
     * must wait out, so it also names the faults under which a safe lock among {@code all} granted sooner.
     */
    static String summary(List<ChaosRow> rows, List<ChaosRow> all) {
        List<String> parts = new ArrayList<>();
        List<ChaosRow> timed =
                rows.stream().filter(row -> outageMillis(row) >= 0).toList();
        timed.stream()
                .max(Comparator.comparingLong(FaultCosts::outageMillis))
                .ifPresent(row -> parts.add("longest without a grant " + outage(row) + " (" + row.scenario() + ")"));
        ToLongFunction<ChaosRow> gap = row -> outageMillis(row) - outageMillis(quickest(row, all));
        List<String> slower = timed.stream()
                .filter(row -> gap.applyAsLong(row) >= NOTICEABLE_MILLIS)
                .sorted(Comparator.comparingLong(gap).reversed())
                .limit(MOST_GAPS_NAMED)
                .map(row -> row.scenario() + " (" + outage(row) + " against " + outage(quickest(row, all)) + " for "
                        + CandidateNames.of(quickest(row, all).candidate()) + ")")
                .toList();
        if (!slower.isEmpty()) {
            parts.add("furthest behind another safe lock under " + CandidateNames.list(slower));
        }
        for (Holder fate : Holder.values()) {
            List<String> under = rows.stream()
                    .filter(row -> holder(row).equals(Optional.of(fate)))
                    .map(ChaosRow::scenario)
                    .toList();
            if (!under.isEmpty()) {
                parts.add(fate.meaning + " under "
                        + (fate == Holder.KEPT ? under.size() + " of them" : CandidateNames.list(under)));
            }
        }
        return String.join("; ", parts);
    }

    /** The safe cell of the same fault with the shortest outage, or else this one. Holdfast is not its own rival. */
    private static ChaosRow quickest(ChaosRow cell, List<ChaosRow> all) {
        return VerdictStyle.SAFE.among(all).stream()
                .filter(row -> row.scenario().equals(cell.scenario()) && outageMillis(row) >= 0)
                .filter(row -> Objects.requireNonNull(row.cost()).outageEnded())
                .filter(row -> !CandidateNames.isOurs(row.candidate()) || !CandidateNames.isOurs(cell.candidate()))
                .min(Comparator.comparingLong(FaultCosts::outageMillis))
                .orElse(cell);
    }

    private static String outage(ChaosRow row) {
        return Objects.requireNonNull(row.cost()).outageText();
    }

    /** Negative if it was not recorded. */
    private static long outageMillis(ChaosRow row) {
        return row.cost() == null ? -1 : Objects.requireNonNullElse(row.cost().outageMillis(), -1L);
    }
}
