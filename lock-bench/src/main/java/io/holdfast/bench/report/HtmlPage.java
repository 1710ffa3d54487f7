package io.holdfast.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jspecify.annotations.Nullable;

/** Writes {@code report.html}: one file without scripts. The records are what its templates see. */
final class HtmlPage {
    private static final Parser MARKDOWN = Parser.builder().build();
    private static final HtmlRenderer HTML =
            HtmlRenderer.builder().escapeHtml(true).build();

    /** A longer text may wrap in its cell. */
    private static final int ONE_LINE = 28;

    record Page(
            String title,
            List<VerdictStyle> outcomes,
            List<Heading> contents,
            List<Map<String, ?>> blocks,
            List<CellDetail> details) {}

    record Heading(int level, String anchor, String text) {}

    record Grid(List<GridCell> headings, List<GridRow> rows) {}

    record GridRow(List<GridCell> cells) {}

    record GridCell(String text, boolean numeric, boolean wraps) {}

    record Image(String description, String base64) {}

    record CardView(Card card, List<LineView> lines) {}

    record LineView(String label, List<Link> links, String text) {}

    record Link(int number, String scenario, VerdictStyle outcome) {}

    private final List<ChaosRow> faults;
    private final List<Heading> contents = new ArrayList<>();

    private HtmlPage(List<ChaosRow> faults) {
        this.faults = faults;
    }

    static String of(List<Block> blocks, Results.@Nullable Chaos chaos, ResultsFolder folder) {
        HtmlPage page = new HtmlPage(chaos == null ? List.of() : chaos.cells());
        List<Map<String, ?>> views = new ArrayList<>();
        blocks.forEach(block -> views.add(page.view(block)));
        List<CellDetail> details = chaos == null
                ? List.of()
                : IntStream.range(0, chaos.cells().size())
                        .mapToObj(number -> CellDetail.of(number, chaos, folder))
                        .toList();
        return Templates.fill(
                "page", new Page(Outline.TITLE, List.of(VerdictStyle.values()), page.contents, views, details));
    }

    /** Its keys name the sections of the template that show it. */
    private Map<String, ?> view(Block block) {
        if (block instanceof Block.Heading heading) {
            Heading view = new Heading(heading.level(), SafeText.slug(heading.text()), heading.text());
            if (heading.level() == 2) {
                contents.add(view);
            }
            return Map.of("heading", view);
        }
        if (block instanceof Block.Prose prose) {
            // This page holds both Markdown files, so a link from one to the other stays inside it.
            String markdown = prose.markdown()
                    .replace("](" + ResultsFolder.DETAILS + "#", "](#")
                    .replace("](" + ResultsFolder.MARKDOWN + "#", "](#");
            return Map.of("prose", HTML.render(MARKDOWN.parse(markdown)));
        }
        if (block instanceof Block.Tabular tabular) {
            return Map.of(tabular.folded() ? "folded" : "open", grid(tabular.table()), "summary", tabular.summary());
        }
        if (block instanceof Block.Charts charts) {
            return Map.of(
                    "gallery",
                    Map.of(
                            "images",
                            charts.charts().stream().map(HtmlPage::image).toList()));
        }
        if (block instanceof Block.Cards cards) {
            List<CardView> views = cards.cards().stream().map(this::view).toList();
            return Map.of("deck", Map.of("cards", views, "style", cards.steps() ? "ladder" : "answers"));
        }
        if (block instanceof Block.Faults matrix) {
            return Map.of("matrix", matrix.matrix());
        }
        if (block instanceof Block.Picture picture) {
            return Map.of("picture", image(picture.chart()));
        }
        if (block instanceof Block.Findings) {
            return Map.of("findings", block);
        }
        return Map.of(block instanceof Block.Warning ? "warning" : "facts", block);
    }

    private CardView view(Card card) {
        List<LineView> lines = new ArrayList<>();
        for (Card.Line line : card.lines()) {
            List<Link> links = line.cells().stream()
                    .map(cell -> new Link(faults.indexOf(cell), cell.scenario(), VerdictStyle.of(cell)))
                    .toList();
            lines.add(new LineView(line.label(), links, line.text()));
        }
        return new CardView(card, lines);
    }

    private static Grid grid(Table table) {
        return new Grid(
                cells(table, table.headings()),
                table.body().stream().map(row -> new GridRow(cells(table, row))).toList());
    }

    private static List<GridCell> cells(Table table, List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> new GridCell(
                        Escapes.line(row.get(column)),
                        table.isNumeric(column),
                        row.get(column).length() > ONE_LINE))
                .toList();
    }

    private static Image image(Chart chart) {
        return new Image(
                chart.description(),
                Base64.getEncoder().encodeToString(chart.svg().getBytes(UTF_8)));
    }
}
