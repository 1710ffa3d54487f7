package io.holdfast.bench.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The files of one output folder. Each is replaced whole or not at all. */
public final class ResultsFolder {
    public static final String RESULTS = "results.json";
    public static final String REPORT = "report.md";
    public static final String SOAK = "soak.json";
    public static final String HISTORIES = "histories";

    private static final ObjectMapper JSON = JsonMapper.builder()
            .annotationIntrospector(new RequiredUnlessNullable())
            // Adding a field does not change the format's version.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .build();

    private final Path path;

    private ResultsFolder(Path path) {
        this.path = path;
    }

    /**
     * Creates the folder if need be, and finds out now what would otherwise go wrong after the measuring.
     *
     * @throws IOException if it cannot be written, or holds results that this version would destroy
     */
    public static ResultsFolder open(Path path) throws IOException {
        ResultsFolder folder = new ResultsFolder(path);
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path);
            }
            Files.delete(Files.createTempFile(path, ".holdfast", ".tmp"));
        } catch (FileSystemException e) {
            throw new IOException("Cannot write to " + Text.quote(path.toString()) + ": " + reason(e) + ".", e);
        }
        for (String name : List.of(RESULTS, REPORT, SOAK)) {
            if (Files.isDirectory(path.resolve(name))) {
                throw folder.inTheWay(name, "is a folder");
            }
        }
        if (Files.isRegularFile(folder.histories())) {
            throw folder.inTheWay(HISTORIES, "is not a folder");
        }
        folder.results();
        folder.soak();
        return folder;
    }

    private static String reason(FileSystemException e) {
        if (e instanceof FileAlreadyExistsException) {
            return "it is not a folder";
        }
        return e instanceof AccessDeniedException
                ? "permission denied"
                : Objects.requireNonNullElse(e.getReason(), "no file can be made there");
    }

    public Path path() {
        return path;
    }

    public Path histories() {
        return path.resolve(HISTORIES);
    }

    public Results results() throws IOException {
        return read(RESULTS, Results.class).orElse(Results.NONE);
    }

    public Optional<SoakResults> soak() throws IOException {
        return read(SOAK, SoakResults.class);
    }

    public void save(Results results) throws IOException {
        writeJson(RESULTS, results);
    }

    public void save(SoakResults soak) throws IOException {
        writeJson(SOAK, soak);
    }

    public void saveReport(String markdown) throws IOException {
        write(REPORT, markdown);
    }

    private <T> Optional<T> read(String name, Class<T> type) throws IOException {
        Path file = path.resolve(name);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try {
            JsonNode tree = JSON.readTree(file.toFile());
            int version = tree.path("formatVersion").asInt();
            if (version < 1) {
                throw inTheWay(name, "was not written by Holdfast");
            }
            if (version > Results.FORMAT_VERSION) {
                throw inTheWay(name, "has format version " + version + ", which needs a newer Holdfast");
            }
            return Optional.of(JSON.treeToValue(tree, type));
        } catch (JsonProcessingException e) {
            throw new IOException(inTheWay(name, "is damaged").getMessage(), e);
        }
    }

    private IOException inTheWay(String name, String problem) {
        return new IOException(Text.quote(path.resolve(name).toString()) + " " + problem
                + ". Move it away, or choose another folder.");
    }

    private void writeJson(String name, Object content) throws IOException {
        write(name, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(content) + "\n");
    }

    private void write(String name, String content) throws IOException {
        // Not a temporary file of the JDK's, which only its owner could read.
        Path draft = path.resolve("." + name + "." + ProcessHandle.current().pid() + ".tmp");
        try {
            Files.write(draft, content.getBytes(UTF_8));
            Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
