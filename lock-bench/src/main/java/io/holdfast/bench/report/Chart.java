package io.holdfast.bench.report;

import io.holdfast.bench.results.ResultsFolder;

/**
 * A picture of the report.
 *
 * @param name of its file, without folder and ending; only small letters, digits and hyphens
 * @param description for a reader who cannot see it
 */
record Chart(String name, String description, String svg) {
    String path() {
        return ResultsFolder.CHARTS + "/" + name + ".svg";
    }
}
