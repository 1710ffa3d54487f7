package io.holdfast.bench.results;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** The logs of the cells that failed, in one output folder. */
public final class CellLogs {
    private static final String LOGS = "logs";

    private CellLogs() {}

    /**
     * Writes a log, and returns its path from the output folder. The name ends in a digest of the text, so that no run
     * replaces a log that earlier results name.
     *
     * @param task the id of the cell's scenario or workload
     */
    public static String keep(Path folder, String candidate, String task, String log) throws IOException {
        byte[] text = LocalDetails.removeFrom(log).getBytes(StandardCharsets.UTF_8);
        String digest = UUID.nameUUIDFromBytes(text).toString().substring(0, 8);
        String name = LOGS + "/" + candidate + "-" + task + "-" + digest + ".log";
        Files.createDirectories(folder.resolve(LOGS));
        AtomicFiles.write(folder.resolve(name), text);
        return name;
    }
}
