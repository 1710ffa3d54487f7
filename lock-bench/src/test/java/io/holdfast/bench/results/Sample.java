package io.holdfast.bench.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Files in format 1, with made-up figures. They never change: every later version must read them. */
public final class Sample {
    static final Path FOLDER = Path.of("src/test/resources/format-1");

    private Sample() {}

    public static ResultsFolder copyTo(Path folder) throws IOException {
        for (String name : List.of(ResultsFolder.RESULTS, ResultsFolder.SOAK)) {
            Files.copy(FOLDER.resolve(name), folder.resolve(name));
        }
        return ResultsFolder.open(folder);
    }
}
