package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.parser.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

class ReportFilesTest {
    @TempDir
    Path temp;

    @Test
    void namesStayTextInMarkdownChartsAndFileNames() throws Exception {
        ResultsFolder folder = Hostile.writeTo(temp);

        Report.draw(folder);

        assertThat(temp.toFile().list()).containsExactlyInAnyOrder("out", "outside.jsonl");
        List<String> allowed = new ArrayList<>(List.of(
                "details.md#the-rules",
                "details.md#all-faults",
                "details.md#all-benchmarks",
                "details.md#how-speed-was-measured",
                "report.md#answers",
                "</details>"));
        for (File chart : folder.path().resolve("charts").toFile().listFiles()) {
            assertThat(chart.getName()).matches("[a-z0-9-]+\\.svg");
            Document svg = DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(chart);
            assertThat(svg.getElementsByTagName("img").getLength()).isZero();
            assertThat(svg.getDocumentElement().getTextContent())
                    .as(chart.getName())
                    .contains("</script></style><img");
            allowed.add("charts/" + chart.getName());
        }
        assertThat(allowed).contains("charts/headline.svg", "charts/matrix.svg");
        List<String> found = markupIn(folder.path().resolve("report.md"));
        found.addAll(markupIn(folder.path().resolve("details.md")));
        assertThat(found)
                .contains("charts/matrix.svg", "charts/throughput-alone-on-single.svg")
                .filteredOn(markup -> !markup.matches("<details><summary>[\\w ()]+</summary>"))
                .isSubsetOf(allowed);
    }

    @Test
    void aDamagedArchiveCostsOnlyTheTimelines() throws IOException {
        ResultsFolder folder = Sample.copyTo(temp);
        Files.writeString(temp.resolve("histories.zip"), "nonsense");

        Report.draw(folder);

        assertThat(temp.resolve("report.html")).content().contains("histories/a.jsonl is damaged");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCellSaysWhyItHasNoTimelineAndReadsNothingOutsideTheHistories(boolean packed) throws IOException {
        ResultsFolder folder = Hostile.writeTo(temp);
        if (packed) {
            folder.packHistories();
        }
        Results.Chaos chaos = folder.results().chaos();

        assertThat(List.of(0, 1, 2, 3, 4))
                .extracting(number -> CellDetail.of(number, chaos, folder).gap())
                .containsExactly(
                        "",
                        "is not beside the results",
                        "is damaged, or of another version",
                        "is not beside the results",
                        "");
    }

    @Test
    void theCommandOfACellSurvivesAShell() throws Exception {
        ResultsFolder folder = Hostile.writeTo(temp);
        String command = CellDetail.of(0, folder.results().chaos(), folder).command();

        Process shell = new ProcessBuilder("sh", "-c", "printf '%s\\n' " + command)
                .directory(temp.toFile())
                .start();

        assertThat(shell.inputReader().lines())
                .containsExactly(
                        "./holdfast",
                        "chaos",
                        "--add",
                        "my lock.jar",
                        "--candidate",
                        Hostile.TEXT,
                        "--scenario",
                        "race",
                        "--out",
                        "target/again");
    }

    @Test
    void eitherPartIsDrawnAloneAndOnlyOurOwnOldChartsAreRemoved() throws IOException {
        ResultsFolder folder = Sample.copyTo(temp);
        Results both = folder.results();
        Path charts = Files.createDirectory(temp.resolve("charts"));
        Files.writeString(charts.resolve("mine.svg"), "<svg/>");

        folder.save(Results.NONE.with(both.benchmarks()));
        Report.draw(folder);
        assertThat(charts.toFile().list()).contains("headline.svg").doesNotContain("matrix.svg");
        assertThat(charts.resolve("headline.svg")).content().contains(">Holdfast jedis<", "1,200 ± 120<");
        assertThat(temp.resolve("report.html")).content().contains("No answer").doesNotContain("id=\"faults\"");

        folder.save(Results.NONE.with(both.chaos()));
        Report.draw(folder);
        assertThat(charts.toFile().list()).containsExactlyInAnyOrder("matrix.svg", "matrix-all.svg", "mine.svg");
        assertThat(temp.resolve("report.html"))
                .content()
                .contains("id=\"faults\"")
                .doesNotContain("id=\"speed\"");
    }

    /** Every link, picture and piece of HTML. */
    private static List<String> markupIn(Path markdown) throws IOException {
        List<String> found = new ArrayList<>();
        Parser.builder().build().parse(Files.readString(markdown)).accept(new AbstractVisitor() {
            @Override
            public void visit(Link link) {
                found.add(link.getDestination());
            }

            @Override
            public void visit(Image image) {
                found.add(image.getDestination());
            }

            @Override
            public void visit(HtmlInline html) {
                found.add(html.getLiteral());
            }

            @Override
            public void visit(HtmlBlock html) {
                found.add(html.getLiteral());
            }
        });
        return found;
    }
}
