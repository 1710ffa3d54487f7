package io.holdfast.testkit.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** A JVM that runs a {@link HolderMain}, as its parent sees it. It does not outlive the parent, even when stopped. */
final class HolderProcess implements AutoCloseable {
    /** Several applications that start at once on a busy machine take minutes. */
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);

    private static final Duration START_POLL = Duration.ofMillis(100);

    private final Workspace workspace = new Workspace();
    private final Path log = workspace.directory().resolve("output.log");
    private final Process process;
    private int linesBeforeRun;

    HolderProcess(String classPath, Class<?> main, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx256m",
                "-cp",
                classPath,
                main.getName()));
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        workspace.guard(process);
    }

    void awaitReady() {
        long start = System.nanoTime();
        while (!output().contains(HolderMain.READY)) {
            if (!process.isAlive() || System.nanoTime() - start > START_PATIENCE.toNanos()) {
                throw new IllegalStateException("A holder's JVM did not start: " + this);
            }
            LockSupport.parkNanos(START_POLL.toNanos());
        }
    }

    /** Starts the work, which will pause before the SQL step of this number. */
    void run(int pauseAt) {
        linesBeforeRun += output().size();
        send(String.valueOf(pauseAt));
    }

    /** Ends the pause. */
    void proceed() {
        send("");
    }

    void signal(String name) {
        workspace.signal(name);
    }

    boolean hasPaused() {
        return output().contains(HolderMain.PAUSED);
    }

    boolean succeeded() {
        return output().contains(HolderMain.DONE);
    }

    boolean hasEnded() {
        return output().stream().anyMatch(line -> line.equals(HolderMain.DONE) || line.startsWith(HolderMain.FAILED));
    }

    /** The exception that ended the latest run, if one did. */
    Optional<String> failure() {
        return output().stream()
                .filter(line -> line.startsWith(HolderMain.FAILED))
                .map(line -> line.substring(HolderMain.FAILED.length()))
                .findFirst();
    }

    /** The JDBC methods that the latest run has called, by their numbers. */
    NavigableMap<Integer, String> steps() {
        return output().stream()
                .filter(line -> line.startsWith(HolderMain.STEP))
                .map(line -> line.substring(HolderMain.STEP.length()).split(" ", 2))
                .collect(Collectors.toMap(
                        step -> Integer.valueOf(step[0]), step -> step[1], (one, same) -> one, TreeMap::new));
    }

    void await(String what, BooleanSupplier condition) {
        Poll.until(() -> "a holder to " + what + ": " + this, () -> {
            if (!process.isAlive()) {
                throw new IllegalStateException("A holder's JVM has ended: " + this);
            }
            return condition.getAsBoolean();
        });
    }

    @Override
    public void close() {
        workspace.close();
    }

    @Override
    public String toString() {
        return String.join("\n", output());
    }

    /** What it has printed since the latest run began. */
    private List<String> output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8)
                    .lines()
                    .skip(linesBeforeRun)
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
