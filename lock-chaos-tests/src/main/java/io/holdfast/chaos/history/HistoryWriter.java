package io.holdfast.chaos.history;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Writes one history file, from any thread. Nothing is buffered, so kill -9 loses at most the line being written.
 * Events that come after {@link #close()} are dropped: they are the clean-up, not the run.
 */
public final class HistoryWriter implements Consumer<Event>, AutoCloseable {
    private final OutputStream out;
    private boolean closed;

    private HistoryWriter(OutputStream out) {
        this.out = out;
    }

    /** Starts the file anew, creating its folder if need be. */
    public static HistoryWriter create(Path file, String title) throws IOException {
        Files.createDirectories(file.toAbsolutePath().resolve("..").normalize());
        // Not a channel, which a write from an interrupted thread would close for everyone.
        HistoryWriter writer = new HistoryWriter(new FileOutputStream(file.toFile()));
        writer.write(History.header(title));
        return writer;
    }

    @Override
    public void accept(Event event) {
        try {
            write(History.toLine(event));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        out.close();
    }

    private synchronized void write(String line) throws IOException {
        if (!closed) {
            out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }
}
