package io.holdfast.testkit;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The files from which a Redis server loads its data, whichever kind of persistence it has. */
final class DataFiles {
    static final String SNAPSHOT = "dump.rdb";
    private static final String LOG = "appendonly.aof";
    private static final String LOG_FOLDER = "appendonlydir";

    /** Out of the server's reach, so that its own later snapshots do not replace it. */
    private static final String KEPT = "kept.rdb";

    private final Path folder;

    DataFiles(Path folder) {
        this.folder = folder;
    }

    /** Keeps the server's latest snapshot for {@link #restoreKeptSnapshot}. */
    void keepSnapshot() throws IOException {
        Files.copy(folder.resolve(SNAPSHOT), folder.resolve(KEPT), REPLACE_EXISTING);
    }

    /** Does nothing if no snapshot is kept. The server must not be running. */
    void restoreKeptSnapshot() throws IOException {
        if (Files.exists(folder.resolve(KEPT))) {
            delete(List.of(SNAPSHOT, LOG, LOG_FOLDER));
            Files.copy(folder.resolve(KEPT), folder.resolve(SNAPSHOT));
            // With appendonly on, Redis reads only its log. A snapshot is a valid log.
            Files.copy(folder.resolve(KEPT), folder.resolve(LOG));
        }
    }

    /** The server must not be running. */
    void deleteAll() throws IOException {
        delete(List.of(KEPT, SNAPSHOT, LOG, LOG_FOLDER));
    }

    private void delete(List<String> names) throws IOException {
        for (String name : names) {
            if (Files.exists(folder.resolve(name))) {
                try (Stream<Path> files = Files.walk(folder.resolve(name))) {
                    for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                        Files.deleteIfExists(file);
                    }
                }
            }
        }
    }
}
