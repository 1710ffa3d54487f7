package io.holdfast.bench.report;

import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of plain text, which can be laid out for a terminal or as Markdown. */
public final class Table {
    private final int textColumns;
    private final List<List<String>> rows = new ArrayList<>();

    /** The columns after the first {@code textColumns} hold numbers, and are aligned to the right. */
    public Table(int textColumns, List<String> headings) {
        this.textColumns = textColumns;
        rows.add(headings);
    }

    static Table ofPairs(String keyHeading, String valueHeading, Map<String, String> pairs) {
        Table table = new Table(2, List.of(keyHeading, valueHeading));
        pairs.forEach((key, value) -> table.add(List.of(key, value)));
        return table;
    }

    public void add(List<String> row) {
        rows.add(row);
    }

    List<String> headings() {
        return rows.get(0);
    }

    List<List<String>> body() {
        return rows.subList(1, rows.size());
    }

    boolean isNumeric(int column) {
        return column >= textColumns;
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    public String toText() {
        return padded().stream()
                .map(row -> String.join("  ", row).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }

    String toMarkdown() {
        List<List<String>> lines = new ArrayList<>(rows.stream()
                .map(row -> row.stream().map(SafeText::markdown).toList())
                .toList());
        lines.add(
                1,
                IntStream.range(0, rows.get(0).size())
                        .mapToObj(column -> column < textColumns ? "---" : "--:")
                        .toList());
        return lines.stream()
                .map(row -> "| " + String.join(" | ", row) + " |\n")
                .collect(Collectors.joining());
    }

    private List<List<String>> padded() {
        List<List<String>> cells = rows.stream()
                .<List<String>>map(
                        row -> new ArrayList<>(row.stream().map(Escapes::line).toList()))
                .toList();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int width = 0;
            for (List<String> row : cells) {
                width = Math.max(width, row.get(column).length());
            }
            for (List<String> row : cells) {
                String gap = " ".repeat(width - row.get(column).length());
                row.set(column, column < textColumns ? row.get(column) + gap : gap + row.get(column));
            }
        }
        return cells;
    }
}
