package io.holdfast.chaos.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The stored form of a history: a header line with the format's version, then one {@link Event} a line. */
public final class History {
    /** Raised when a reader of the last version would misread a file. A new field does not raise it. */
    public static final int VERSION = 1;

    private static final String FORMAT = "holdfast-history";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private History() {}

    /**
     * Streams a file's events. A torn last line, as a killed writer leaves, is dropped.
     *
     * @throws IOException if the file is no history, is of another version, or is damaged before its last line
     */
    public static void read(Path file, Consumer<Event> events) throws IOException {
        // Unlike Files.newBufferedReader, this does not fail on a character that was cut in half.
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8))) {
            String first = lines.readLine();
            checkHeader(file, first == null ? "" : first);
            long number = 2;
            for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
                try {
                    if (!line.isBlank()) {
                        events.accept(JSON.readValue(line, Event.class));
                    }
                } catch (JsonProcessingException e) {
                    if (line.strip().endsWith("}") || lines.readLine() != null) {
                        throw new IOException(
                                "Line " + number + " of " + file + " is no event: " + e.getOriginalMessage(), e);
                    }
                }
            }
        }
    }

    /** One event as one line, without the line's end. */
    public static String toLine(Event event) {
        try {
            return JSON.writeValueAsString(event);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The reverse of {@link #toLine}. */
    public static Event fromLine(String line) {
        try {
            return JSON.readValue(line, Event.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String header(String title) {
        return JSON.createObjectNode()
                .put("format", FORMAT)
                .put("version", VERSION)
                .put("title", title)
                .toString();
    }

    private static void checkHeader(Path file, String line) throws IOException {
        JsonNode header;
        try {
            header = JSON.readTree(line);
        } catch (JsonProcessingException e) {
            throw new IOException(file + " is not a history: its first line is not JSON.", e);
        }
        if (!FORMAT.equals(header.path("format").asText())) {
            throw new IOException(file + " is not a history: its first line does not name the format " + FORMAT + ".");
        }
        if (header.path("version").asInt() != VERSION) {
            throw new IOException(file + " is a history of version " + header.path("version")
                    + ", and this build reads version " + VERSION + ".");
        }
    }
}
