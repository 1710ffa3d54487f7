package io.holdfast.bench.report;

import java.util.ArrayList;
import java.util.List;

/** Collects the blocks of a page, and drops those that are empty. */
final class Blocks {
    /** A longer table is folded. */
    private static final int OPEN_ROWS = 8;

    private final List<Block> blocks = new ArrayList<>();

    void add(Block block) {
        blocks.add(block);
    }

    void heading(int level, String text) {
        add(new Block.Heading(level, text));
    }

    void prose(String markdown) {
        if (!markdown.isEmpty()) {
            add(new Block.Prose(markdown));
        }
    }

    void charts(List<Chart> charts) {
        if (!charts.isEmpty()) {
            add(new Block.Charts(charts));
        }
    }

    void openTable(Table table) {
        if (!table.isEmpty()) {
            add(new Block.Tabular(table, false));
        }
    }

    /** Folded if it is long. */
    void table(Table table) {
        if (!table.isEmpty()) {
            add(new Block.Tabular(table, table.body().size() > OPEN_ROWS));
        }
    }

    /** A table under a heading of its own. */
    void section(String title, Table table) {
        if (!table.isEmpty()) {
            heading(3, title);
            table(table);
        }
    }

    List<Block> toList() {
        return List.copyOf(blocks);
    }
}
