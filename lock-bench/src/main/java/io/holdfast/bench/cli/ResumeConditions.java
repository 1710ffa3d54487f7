package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Job;
import io.holdfast.bench.results.Environment;
import io.holdfast.chaos.ChaosTrial;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * What must be the same before and after an interruption, so that the figures can be combined.
 *
 * @param plan a digest of the cells and their times
 * @param facts the other conditions, each under the name that an error message uses for it
 */
record ResumeConditions(String plan, Map<String, String> facts) {
    /** The report's code does not affect the figures, so it may change before a run is resumed. */
    private static final String REPORT_CODE = "io/holdfast/bench/report/";

    static ResumeConditions of(Environment on, List<Job> jobs, List<ChaosTrial> trials) throws IOException {
        Map<String, String> facts = new LinkedHashMap<>(on.facts());
        facts.put(
                "the build of Holdfast",
                digestOfCode(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(Path::of)
                        .filter(Files::isRegularFile)
                        .toList()));
        List<String> cells = jobs.stream()
                .map(job -> job.cell().candidate().id() + job.cell().setting() + job.effort())
                .toList();
        return new ResumeConditions(digest(cells.toString() + trials), facts);
    }

    ResumeConditions with(String what, String value) {
        Map<String, String> more = new LinkedHashMap<>(facts);
        more.put(what, value);
        return new ResumeConditions(plan, more);
    }

    /** A sentence on the first thing that has changed. */
    Optional<String> differenceFrom(ResumeConditions earlier) {
        if (!plan.equals(earlier.plan)) {
            return Optional.of("this command plans other cells or other times.");
        }
        return Stream.concat(facts.keySet().stream(), earlier.facts.keySet().stream())
                .filter(what -> !valueOf(what).equals(earlier.valueOf(what)))
                .map(what -> what + " was " + earlier.valueOf(what) + ", and now is " + valueOf(what) + ".")
                .findFirst();
    }

    /**
     * A digest of the checksums of the classes and scripts, which stay the same when the same source is built again.
     */
    static String digestOfCode(List<Path> jars) throws IOException {
        StringBuilder checksums = new StringBuilder();
        for (Path jar : jars) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                checksums.append(zip.stream()
                        .filter(entry -> entry.getName().endsWith(".class")
                                || entry.getName().endsWith(".lua"))
                        .filter(entry -> !entry.getName().startsWith(REPORT_CODE))
                        .mapToLong(entry -> entry.getCrc())
                        .sum());
            }
        }
        return digest(checksums.toString());
    }

    private String valueOf(String what) {
        return facts.getOrDefault(what, "not given");
    }

    private static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                .toString()
                .substring(0, 8);
    }
}
