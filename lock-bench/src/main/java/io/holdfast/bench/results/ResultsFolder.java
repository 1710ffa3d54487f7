package io.holdfast.bench.results;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.holdfast.internal.util.Text;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** The files of one output folder. Each is replaced whole or not at all. */
public final class ResultsFolder {
    public static final String RESULTS = "results.json";
    public static final String PAGE = "report.html";
    public static final String MARKDOWN = "report.md";
    public static final String DETAILS = "details.md";
    public static final String CHARTS = "charts";
    public static final String SOAK = "soak.json";
    public static final String UNFINISHED = "unfinished.json";

    /** Every chart says this. Only a file that does is removed when the report no longer has it. */
    public static final String DRAWN = "Drawn by holdfast report";

    private static final ObjectMapper JSON = JsonMapper.builder()
            .annotationIntrospector(new RequiredUnlessNullable())
            // Adding a field does not change the format's version.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            // A null counts as a missing field, and is no member of a list or map.
            .disable(JsonNodeFeature.READ_NULL_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .build();

    private final Path path;
    private final String resultsName;

    private ResultsFolder(Path path, String resultsName) {
        this.path = path;
        this.resultsName = resultsName;
    }

    /**
     * Creates the folder if need be, and finds out now what would otherwise go wrong after the measuring.
     *
     * @throws IOException if it cannot be written, or holds results that this version would destroy
     */
    public static ResultsFolder open(Path path) throws IOException {
        ResultsFolder folder = new ResultsFolder(path, RESULTS);
        try {
            folder.check();
            folder.checkArchive();
        } catch (Obstacle e) {
            throw new IOException(e.getMessage() + " Move it away, or choose another folder.", e);
        }
        return folder;
    }

    /**
     * Finds results that exist, from their folder or from their file, whatever that is called now.
     *
     * @throws IOException if there are none, they cannot be read, or nothing can be written beside them
     */
    public static ResultsFolder holding(Path fileOrFolder) throws IOException {
        ResultsFolder folder = locate(fileOrFolder);
        folder.check();
        if (folder.results().equals(Results.NONE) && folder.soak().isEmpty()) {
            throw new IOException("There are no results in " + Text.quote(fileOrFolder.toString())
                    + ". ./holdfast compare makes some.");
        }
        return folder;
    }

    /**
     * Reads benchmarks and faults from their folder or their file, and writes nothing.
     *
     * @throws IOException if there are none, or they cannot be read
     */
    public static Results readResults(Path fileOrFolder) throws IOException {
        Results results = fileOrFolder.endsWith(SOAK)
                ? Results.NONE
                : locate(fileOrFolder).results();
        if (results.equals(Results.NONE)) {
            throw new IOException(Text.quote(fileOrFolder.toString())
                    + " has neither benchmarks nor a fault matrix. Name a " + RESULTS + ", or its folder.");
        }
        return results;
    }

    private static ResultsFolder locate(Path fileOrFolder) throws IOException {
        String quoted = Text.quote(fileOrFolder.toString());
        if (!Files.exists(fileOrFolder)) {
            throw new IOException(quoted + " does not exist. Name a " + RESULTS + ", or its folder.");
        }
        if (Stream.of(PAGE, MARKDOWN, DETAILS).anyMatch(fileOrFolder::endsWith)) {
            throw new IOException(quoted + " is a report. Name the " + RESULTS + " beside it, or its folder.");
        }
        Optional<Path> newest = EarlierResults.newestIn(fileOrFolder);
        if (newest.isPresent()) {
            throw new IOException(quoted + " has a folder for each copy. Name one; the newest is "
                    + Text.quote(newest.get().toString()) + ".");
        }
        ResultsFolder folder = new ResultsFolder(fileOrFolder, RESULTS);
        if (!Files.isDirectory(fileOrFolder)) {
            String name = String.valueOf(fileOrFolder.getFileName());
            folder = new ResultsFolder(
                    Objects.requireNonNullElse(fileOrFolder.getParent(), Path.of(".")),
                    name.equals(SOAK) ? RESULTS : name);
        }
        return folder;
    }

    private void check() throws IOException {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path);
            }
            Files.delete(Files.createTempFile(path, ".holdfast", ".tmp"));
        } catch (FileSystemException e) {
            throw new IOException("Cannot write to " + Text.quote(path.toString()) + ": " + reason(e) + ".", e);
        }
        for (String name : List.of(RESULTS, PAGE, MARKDOWN, DETAILS, SOAK, Histories.ARCHIVE)) {
            if (Files.isDirectory(path.resolve(name))) {
                throw whyNotApplicable(name, "is a folder");
            }
        }
        for (String name : List.of(Histories.LOOSE, EarlierResults.FOLDER, CHARTS)) {
            if (Files.isRegularFile(path.resolve(name))) {
                throw whyNotApplicable(name, "is not a folder");
            }
        }
        results();
        soak();
    }

    /** Only a run needs this. A report can do without the timelines. */
    private void checkArchive() throws IOException {
        try {
            HistoryArchive.read(path.resolve(Histories.ARCHIVE));
        } catch (ZipException | EOFException e) {
            throw whyNotApplicable(Histories.ARCHIVE, "is damaged");
        }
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

    public Histories histories() {
        return new Histories(path);
    }

    /** Moves the loose histories of the stored cells into the archive. */
    public void packHistories() throws IOException {
        Results.Chaos chaos = results().chaos();
        if (chaos != null) {
            histories()
                    .pack(chaos.cells().stream()
                            .map(ChaosRow::history)
                            .filter(Objects::nonNull)
                            .toList());
        }
    }

    /**
     * Copies the data, from which the report can be drawn again and an interrupted run resumed. Returns where to.
     *
     * @param date when the run began that is about to replace some of it
     */
    public Path keepEarlier(String date) throws IOException {
        List<String> names = new ArrayList<>(List.of(RESULTS, SOAK, UNFINISHED, Histories.ARCHIVE));
        Results results = results();
        Stream.concat(
                        Stream.ofNullable(results.chaos())
                                .flatMap(part -> part.cells().stream())
                                .flatMap(cell -> Stream.of(cell.history(), cell.log())),
                        Stream.ofNullable(results.benchmarks())
                                .flatMap(part -> part.cells().stream())
                                .map(BenchRow::log))
                .filter(Objects::nonNull)
                .forEach(names::add);
        return EarlierResults.copy(path, names, date);
    }

    public Results results() throws IOException {
        return read(resultsName, Results.class).orElse(Results.NONE);
    }

    public Optional<SoakResults> soak() throws IOException {
        return read(SOAK, SoakResults.class);
    }

    public void save(Results results) throws IOException {
        writeJson(resultsName, results);
    }

    public void save(SoakResults soak) throws IOException {
        writeJson(SOAK, soak);
    }

    /** {@code charts} are SVG, by the name of their file without its ending. */
    public void saveReport(String page, String markdown, String details, Map<String, String> charts)
            throws IOException {
        for (Map.Entry<String, String> chart : charts.entrySet()) {
            Files.createDirectories(path.resolve(CHARTS));
            write(CHARTS + "/" + chart.getKey() + ".svg", chart.getValue());
        }
        write(PAGE, page);
        write(MARKDOWN, markdown);
        write(DETAILS, details);
        if (Files.isDirectory(path.resolve(CHARTS))) {
            removeChartsBut(charts.keySet());
        }
    }

    private void removeChartsBut(Set<String> kept) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(path.resolve(CHARTS), "*.svg")) {
            for (Path file : files) {
                if (!kept.contains(String.valueOf(file.getFileName()).replaceFirst("\\.svg$", ""))
                        && Files.isRegularFile(file)
                        && Files.readString(file, ISO_8859_1).contains(DRAWN)) {
                    Files.delete(file);
                }
            }
        }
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
                throw whyNotApplicable(name, "was not written by Holdfast");
            }
            if (version > Results.FORMAT_VERSION) {
                throw whyNotApplicable(name, "has format version " + version + ", which needs a newer Holdfast");
            }
            return Optional.of(JSON.treeToValue(tree, type));
        } catch (JsonProcessingException e) {
            throw whyNotApplicable(name, "is damaged" + place(e));
        }
    }

    private static String place(JsonProcessingException damage) {
        if (damage instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
            return " at "
                    + mapping.getPath().stream()
                            .map(step -> step.getFieldName() == null
                                    ? "[" + step.getIndex() + "]"
                                    : "." + step.getFieldName())
                            .collect(Collectors.joining())
                            .substring(1);
        }
        return damage.getLocation() == null
                ? ""
                : " at line " + damage.getLocation().getLineNr();
    }

    private Obstacle whyNotApplicable(String name, String problem) {
        return new Obstacle(Text.quote(path.resolve(name).toString()) + " " + problem + ".");
    }

    /** A file that can be neither used nor replaced. */
    private static final class Obstacle extends IOException {
        private static final long serialVersionUID = 1L;

        Obstacle(String message) {
            super(message);
        }
    }

    private void writeJson(String name, Object content) throws IOException {
        write(name, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(content) + "\n");
    }

    private void write(String name, String content) throws IOException {
        AtomicFiles.write(path.resolve(name), content.getBytes(UTF_8));
    }
}
