package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.List;

/** A recommendation, or a step of the ladder. All of it is plain text. */
record Card(String title, String caption, String verdict, List<Line> lines) {

    /** {@code text} follows the {@code cells}, which the page links to their timelines. */
    record Line(String label, List<ChaosRow> cells, String text) {
        Line(String label, String text) {
            this(label, List.of(), text);
        }
    }
}
