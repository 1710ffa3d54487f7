package io.holdfast.chaos;

import java.util.List;

/** The matrix: one cell for each trial of a plan, in the plan's order. */
public record ChaosReport(List<Cell> cells) {

    public ChaosReport {
        cells = List.copyOf(cells);
    }

    /** The cells that make the run fail. What a rival does never does. */
    public List<Cell> failures() {
        return cells.stream()
                .filter(cell -> cell.promiseBroken() || cell.rigFailed())
                .toList();
    }
}
