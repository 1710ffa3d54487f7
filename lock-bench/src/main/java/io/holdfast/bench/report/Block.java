package io.holdfast.bench.report;

import java.util.List;

/** A piece of the report. The HTML and the Markdown are written from the same pieces, so they say the same. */
sealed interface Block {
    record Heading(int level, String text) implements Block {}

    /** The report's own words. Nothing from a run may be in here, for this alone is read as markup. */
    record Prose(String markdown) implements Block {}

    /** What a reader must know before trusting a figure. */
    record Warning(String text) implements Block {}

    record Facts(List<String> items) implements Block {}

    /** A {@code folded} table opens on a click. */
    record Tabular(Table table, boolean folded) implements Block {
        String summary() {
            int rows = table.body().size();
            return "The table (" + rows + (rows == 1 ? " row)" : " rows)");
        }
    }

    /** Sentences that a reader should not skip, unlike {@link Facts}. */
    record Findings(List<String> items) implements Block {}

    /** A chart that needs the page's whole width. */
    record Picture(Chart chart) implements Block {}

    record Charts(List<Chart> charts) implements Block {}

    /** {@code steps} follow one another; other cards stand side by side. */
    record Cards(List<Card> cards, boolean steps) implements Block {}

    record Faults(Matrix matrix, Chart picture) implements Block {}
}
