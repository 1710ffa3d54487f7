package io.holdfast.bench.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The copies that an output folder keeps of its data, one for each run that replaced some of it. */
final class EarlierResults {
    static final String FOLDER = "earlier";

    private static final Pattern NAME = Pattern.compile("[\\d-]+T\\d+Z(-\\d+)?");

    private EarlierResults() {}

    /** The last copy, if this is the folder of copies and not an output folder of the same name. */
    static Optional<Path> newestIn(Path path) throws IOException {
        if (!path.endsWith(FOLDER) || !Files.isDirectory(path) || Files.exists(path.resolve(ResultsFolder.RESULTS))) {
            return Optional.empty();
        }
        try (Stream<Path> copies = Files.list(path)) {
            return copies.filter(copy ->
                            NAME.matcher(String.valueOf(copy.getFileName())).matches())
                    .max(Comparator.naturalOrder());
        }
    }

    /**
     * Copies those of the named files that exist into a new folder, which is an output folder in its own right.
     *
     * @param date when the run began that replaces them
     */
    static Path copy(Path folder, Collection<String> names, String date) throws IOException {
        Path all = Files.createDirectories(folder.resolve(FOLDER));
        // Windows allows no colon in a name.
        String name = date.replace(":", "");
        Path target = all.resolve(name);
        for (int number = 2; Files.exists(target); number++) {
            target = all.resolve(name + "-" + number);
        }
        Files.createDirectory(target);
        for (String each : names) {
            Path copy = target.resolve(each).normalize();
            // The names of histories and logs come from a results file, which may come from anyone.
            if (copy.startsWith(target.normalize()) && Files.isRegularFile(folder.resolve(each))) {
                Files.createDirectories(copy.resolve("..").normalize());
                AtomicFiles.write(copy, Files.readAllBytes(folder.resolve(each)));
            }
        }
        return target;
    }
}
