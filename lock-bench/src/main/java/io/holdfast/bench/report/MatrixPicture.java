package io.holdfast.bench.report;

import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.List;

/** The matrix as an SVG, since a code host shows no colours in a table. The fields are for its template. */
final class MatrixPicture {
    private static final int MARGIN = 14;
    private static final int FIRST_COLUMN = 206;
    private static final int COLUMN = 52;
    private static final int KEY = 74;
    private static final int ROW = 19;
    private static final int HEAD = 138;
    private static final int NARROWEST = 620;

    record Label(int x, int y, String text, boolean strong) {}

    record Tile(int x, int y, Matrix.Cell cell) {}

    record Swatch(int x, int y, VerdictStyle outcome) {}

    final List<Label> heads = new ArrayList<>();
    final List<Label> labels = new ArrayList<>();
    final List<Label> totals = new ArrayList<>();
    final List<Tile> tiles = new ArrayList<>();
    final List<Swatch> swatches = new ArrayList<>();
    final List<Label> edges = new ArrayList<>();
    final String comment = ResultsFolder.DRAWN;
    final int width;

    /** Grows as rows are added. */
    int height = HEAD;

    private MatrixPicture(Matrix matrix) {
        width = Math.max(NARROWEST, left(matrix.columns().size()) + 4 * MARGIN);
        for (int i = 0; i < matrix.columns().size(); i++) {
            Matrix.Column column = matrix.columns().get(i);
            heads.add(new Label(left(i) + COLUMN / 2 - 8, height, CandidateNames.label(column.name()), column.ours()));
        }
        for (Matrix.Total total : matrix.totals()) {
            height += ROW;
            labels.add(new Label(MARGIN, height, total.name(), total.strong()));
            for (int i = 0; i < total.counts().size(); i++) {
                totals.add(new Label(
                        left(i) + COLUMN / 2, height, total.counts().get(i).toString(), total.strong()));
            }
        }
        matrix.groups().forEach(this::add);
        height += ROW / 2;
        for (Matrix.Key key : matrix.keys()) {
            height += ROW;
            swatches.add(new Swatch(MARGIN, height, key.outcome()));
            labels.add(new Label(MARGIN + KEY, height, Escapes.line(key.meaning()), false));
        }
        matrix.notes().forEach(this::add);
        height += MARGIN;
    }

    static Chart of(String name, Matrix matrix) {
        return new Chart(
                name,
                "The verdict on each lock under each fault",
                Templates.fill("matrix.svg", new MatrixPicture(matrix)));
    }

    private void add(Matrix.Group group) {
        height += ROW + 4;
        labels.add(new Label(MARGIN, height, CandidateNames.label(group.topology()), true));
        for (Matrix.Row row : group.rows()) {
            height += ROW;
            labels.add(new Label(
                    MARGIN + 8, height, CandidateNames.label(row.scenario()) + (row.excused() ? " +" : ""), false));
            for (int i = 0; i < row.cells().size(); i++) {
                Matrix.Cell cell = row.cells().get(i);
                if (cell.outcome() != null) {
                    tiles.add(new Tile(left(i), height, cell));
                }
            }
        }
    }

    private void add(Matrix.Note note) {
        height += ROW;
        totals.add(new Label(MARGIN + COLUMN / 2, height, note.sign(), true));
        if (note.disk()) {
            edges.add(new Label(MARGIN, height, "", false));
        }
        labels.add(new Label(MARGIN + KEY, height, note.meaning(), false));
    }

    private static int left(int column) {
        return FIRST_COLUMN + column * COLUMN;
    }
}
