package io.holdfast.bench.report;

import io.holdfast.bench.report.chart.Fonts;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.SoakResults;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Draws the pages and their charts from what a folder has stored. */
public final class Report {
    private Report() {}

    /** Nothing is replaced until everything has been drawn. */
    public static void draw(ResultsFolder folder) throws IOException {
        Results results = folder.results();
        if (results.benchmarks() != null && !Fonts.areUsable()) {
            throw new IOException("The results are saved, but the charts need a font, and this Java cannot load one."
                    + " Install fontconfig and a font, then run: ./holdfast report "
                    + SafeText.shellWord(folder.path().toString()));
        }
        Optional<SoakResults> soak = folder.soak();
        List<Block> summary = Outline.of(results, soak);
        List<Block> details = DetailsOutline.of(results, soak);
        List<Block> blocks = Stream.concat(summary.stream(), details.stream()).toList();
        List<Chart> charts = new ArrayList<>();
        for (Block block : blocks) {
            if (block instanceof Block.Charts some) {
                charts.addAll(some.charts());
            } else if (block instanceof Block.Picture picture) {
                charts.add(picture.chart());
            } else if (block instanceof Block.Faults faults) {
                charts.add(faults.picture());
            }
        }
        Map<String, String> pictures = new LinkedHashMap<>();
        charts.forEach(chart -> pictures.put(chart.name(), chart.svg()));
        folder.saveReport(
                HtmlPage.of(blocks, results.chaos(), folder),
                MarkdownPage.of(Outline.TITLE, summary),
                MarkdownPage.of(DetailsOutline.TITLE, details),
                pictures);
    }
}
