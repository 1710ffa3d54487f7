package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes {@code report.md} or {@code details.md}. */
final class MarkdownPage {
    private final List<String> parts = new ArrayList<>();

    private MarkdownPage() {}

    static String of(String title, List<Block> blocks) {
        MarkdownPage page = new MarkdownPage();
        page.add("# " + title);
        blocks.forEach(page::add);
        return String.join("\n\n", page.parts) + "\n";
    }

    private void add(Block block) {
        if (block instanceof Block.Heading heading) {
            add("#".repeat(heading.level()) + " " + SafeText.markdown(heading.text()));
        } else if (block instanceof Block.Prose prose) {
            add(prose.markdown());
        } else if (block instanceof Block.Warning warning) {
            add("> **Note.** " + SafeText.markdown(warning.text()));
        } else if (block instanceof Block.Facts facts) {
            list(facts.items().stream().map(SafeText::markdown));
        } else if (block instanceof Block.Findings findings) {
            list(findings.items().stream().map(SafeText::markdown));
        } else if (block instanceof Block.Picture picture) {
            add(image(picture.chart()));
        } else if (block instanceof Block.Tabular tabular) {
            add(
                    tabular.folded()
                            ? folded(tabular.summary(), tabular.table())
                            : tabular.table().toMarkdown());
        } else if (block instanceof Block.Charts charts) {
            add(charts.charts().stream().map(MarkdownPage::image).collect(Collectors.joining("\n")));
        } else if (block instanceof Block.Cards cards) {
            cards.cards().forEach(this::add);
        } else if (block instanceof Block.Faults faults) {
            add(image(faults.picture()));
        }
    }

    private void add(Card card) {
        add("### " + SafeText.markdown(card.title()));
        add(SafeText.markdown(card.caption()) + " **"
                + SafeText.markdown(card.verdict()).strip() + ".**");
        list(card.lines().stream()
                .map(line -> "*" + SafeText.markdown(line.label()) + ":* "
                        + SafeText.markdown(
                                (line.cells().stream()
                                                        .map(cell -> fault(cell, line))
                                                        .collect(Collectors.joining(", ")) + " " + line.text())
                                        .strip())));
    }

    /** With its verdict, unless the line's label has said that. */
    private static String fault(ChaosRow cell, Card.Line line) {
        String verdict = VerdictStyle.of(cell).id;
        return cell.scenario() + (line.label().endsWith(verdict + " under") ? "" : " (" + verdict + ")");
    }

    /** A code host reads the summary as HTML, so it must be the report's own words. */
    private static String folded(String summary, Table table) {
        return "<details><summary>" + summary + "</summary>\n\n" + table.toMarkdown() + "\n</details>";
    }

    private static String image(Chart chart) {
        return "![" + SafeText.markdown(chart.description()) + "](" + chart.path() + ")";
    }

    private void list(Stream<String> items) {
        add(items.map(item -> "- " + item).collect(Collectors.joining("\n")));
    }

    private void add(String part) {
        if (!part.isEmpty()) {
            parts.add(part.stripTrailing());
        }
    }
}
