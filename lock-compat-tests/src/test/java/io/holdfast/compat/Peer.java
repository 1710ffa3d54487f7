package io.holdfast.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.Deployment;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A JVM with one lock client, on the jars of one build and nothing else of Holdfast. */
final class Peer implements AutoCloseable {
    private final Build build;
    private final Path log;
    private final Process process;
    private final Writer commands;
    private final BufferedReader answers;

    /** One finished hold, timed by {@link System#nanoTime()}. */
    record TimedHold(Build build, long token, long start, long end) {}

    /** Returns when the client is built. */
    Peer(Build build, String module, Deployment redis) throws IOException {
        this.build = build;
        List<String> classPath = new ArrayList<>(build.classPath(module));
        classPath.add(Path.of("target", "test-classes").toString());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx128m",
                "-cp",
                String.join(File.pathSeparator, classPath),
                PeerMain.class.getName(),
                module,
                redis.topology().kind().name(),
                Deployment.MASTER_NAME));
        command.addAll(redis.uris());
        log = Files.createTempFile("holdfast-peer", ".log");
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        commands = process.outputWriter();
        answers = process.inputReader();
        assertThat(Path.of(URI.create(nextAnswer())))
                .as("the jar that %s runs on", build)
                .isEqualTo(build.jar("lock-core").toRealPath());
    }

    /** The token, unless the lock is busy. */
    OptionalLong tryAcquire(Kind kind, String name) {
        String answer = ask("try " + kind + " " + name);
        return answer.equals(PeerMain.BUSY) ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(answer));
    }

    long acquire(Kind kind, String name) {
        return Long.parseLong(ask("acquire " + kind + " " + name));
    }

    /** Fails if the lock that was acquired last has been lost. */
    void release() {
        assertThat(ask("release")).isEqualTo(PeerMain.DONE);
    }

    /** The holder's token, and what {@code LockInfo.holder()} says. */
    String inspect(String name) {
        return ask("inspect " + name);
    }

    String timeoutMessage(String name) {
        return ask("time-out " + name);
    }

    boolean forceRelease(String name, long token) {
        return Boolean.parseBoolean(ask("force " + name + " " + token));
    }

    long pid() {
        return process.pid();
    }

    /** Starts an acquisition, and does not wait for it. */
    void request(Kind kind, String name) {
        assertThat(ask("request " + kind + " " + name)).isEqualTo(PeerMain.DONE);
    }

    /** How many of those requests hold their lock now. */
    int countGranted() {
        return Integer.parseInt(ask("count-granted"));
    }

    /** Waits for each of those requests in turn, and releases it. */
    void releaseRequested() {
        assertThat(ask("release-requested")).isEqualTo(PeerMain.DONE);
    }

    /** The numbers of holders and of waiters, with a space between them. */
    String holdersAndWaiters(String name) {
        return ask("count " + name);
    }

    TimedHold holdBriefly(Kind kind, String name) {
        long[] numbers = Stream.of(ask("hold-briefly " + kind + " " + name).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new TimedHold(build, numbers[0], numbers[1], numbers[2]);
    }

    private synchronized String ask(String command) {
        try {
            commands.write(command + "\n");
            commands.flush();
            return nextAnswer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String nextAnswer() throws IOException {
        String answer = answers.readLine();
        if (answer == null) {
            throw new AssertionError("The JVM on " + build + " failed:\n" + Files.readString(log));
        }
        return answer;
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }

    @Override
    public String toString() {
        return build.name();
    }
}
