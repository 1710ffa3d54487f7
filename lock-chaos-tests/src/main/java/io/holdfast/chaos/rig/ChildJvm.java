package io.holdfast.chaos.rig;

import io.holdfast.internal.util.Bugs;
import io.holdfast.testkit.internal.SharedRedisConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A JVM on this one's class path that can be paused and killed. Lines go to its standard input and come from its
 * standard output. It is killed when this JVM exits; its main should also call {@link #obey}, which ends the child if
 * the parent is killed, and passes any {@linkplain Bugs bug} that the library reports in the child on to this JVM.
 */
public final class ChildJvm implements AutoCloseable {
    private static final List<String> CHEAP =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto", "-Xmx128m");
    private static final int ERROR_LINES_KEPT = 40;
    private static final String DUMP_THREADS = "holdfast-dump-threads";
    private static final long DUMP_SECONDS = 5;
    private static final String BUG = "Bug in a child JVM: ";

    /** A JVM begins by repeating the options in its environment, which can hold the password of a trust store. */
    private static final Pattern INHERITED_OPTIONS = Pattern.compile("(NOTE: )?Picked up \\w*JAVA\\w*_OPTIONS: ");

    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final Process process;
    private final Writer input;
    private final Deque<String> errors = new ArrayDeque<>();
    private final Consumer<String> log;
    private final CompletableFuture<Integer> exit;

    private ChildJvm(Process process, Consumer<String> output, Consumer<String> log) {
        this.process = process;
        this.log = log;
        this.input = process.outputWriter(StandardCharsets.UTF_8);
        RUNNING.add(process);
        exit = CompletableFuture.allOf(
                        pump(process.inputReader(StandardCharsets.UTF_8), output),
                        pump(process.errorReader(StandardCharsets.UTF_8), this::keepError),
                        process.onExit().thenRun(() -> RUNNING.remove(process)))
                .thenApply(done -> process.exitValue());
    }

    /**
     * Starts {@code main}.
     *
     * @param jvmOptions added after the low-memory defaults, which they override
     * @param output gets each line of standard output, on one thread
     */
    public static ChildJvm start(
            Class<?> main, List<String> jvmOptions, List<String> arguments, Consumer<String> output)
            throws IOException {
        return start(main, jvmOptions, arguments, output, line -> {});
    }

    /** As the other {@code start}, and {@code log} gets each line of standard error. */
    public static ChildJvm start(
            Class<?> main,
            List<String> jvmOptions,
            List<String> arguments,
            Consumer<String> output,
            Consumer<String> log)
            throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(CHEAP);
        command.add(SharedRedisConfig.jvmOption());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return new ChildJvm(new ProcessBuilder(command).start(), output, log);
    }

    /** For the child: passes on each line from the parent, and halts when the parent is gone. Never returns. */
    public static void obey(Consumer<String> commands) {
        Bugs.addListener(
                bug -> System.err.println(BUG + (bug + " in " + List.of(bug.getStackTrace())).replaceAll("\\R", " ")));
        try {
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                    .lines()
                    .forEach(line -> {
                        if (line.equals(DUMP_THREADS)) {
                            System.err.println(CellLog.threadDump());
                            Runtime.getRuntime().halt(1);
                        }
                        commands.accept(line);
                    });
        } catch (RuntimeException | Error e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    public synchronized void send(String line) {
        try {
            input.write(line + "\n");
            input.flush();
        } catch (IOException e) {
            throw new UncheckedIOException("The child JVM is gone. " + errorTail(), e);
        }
    }

    /** SIGSTOP: every thread is paused, as in a long garbage collection. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    /** SIGTERM. Returns once its shutdown hooks have run and it is gone. */
    public void terminate() {
        process.toHandle().destroy();
        exit.join();
    }

    /** SIGKILL. Returns once the process is gone and all that it wrote has been passed on. */
    public void kill() {
        // Process.destroyForcibly would also close the pipes, and lose what has not been read yet.
        process.toHandle().destroyForcibly();
        exit.join();
    }

    /** Ends a child that hangs. Its standard error then ends with where each of its threads stood. */
    public void killWithThreadDump() {
        try {
            send(DUMP_THREADS);
            exit().completeOnTimeout(0, DUMP_SECONDS, TimeUnit.SECONDS).join();
        } catch (UncheckedIOException gone) {
            log.accept("The JVM had ended before its threads could be listed.");
        }
        kill();
    }

    /** The exit code, once all output has been passed on. */
    public CompletableFuture<Integer> exit() {
        return exit.copy();
    }

    /** The JVMs that the child has started in its turn, and that are running now. */
    public List<ProcessHandle> ownJvms() {
        Optional<String> java = process.info().command();
        return process.children()
                .filter(child -> java.isPresent() && child.info().command().equals(java))
                .toList();
    }

    /** The last lines of standard error. */
    public String errorTail() {
        synchronized (errors) {
            return String.join("\n", errors);
        }
    }

    @Override
    public void close() {
        kill();
    }

    private void keepError(String line) {
        if (INHERITED_OPTIONS.matcher(line).lookingAt()) {
            return;
        }
        if (line.startsWith(BUG)) {
            Bugs.report("The library failed in a child JVM.", new IllegalStateException(line));
        }
        log.accept(line);
        synchronized (errors) {
            if (errors.size() == ERROR_LINES_KEPT) {
                errors.removeFirst();
            }
            errors.addLast(line);
        }
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            if (kill.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("The child JVM is gone, and took no SIG" + name + ". " + errorTail());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CompletableFuture<Void> pump(BufferedReader stream, Consumer<String> lines) {
        return CompletableFuture.runAsync(() -> stream.lines().forEach(lines), task -> {
            Thread thread = new Thread(task, "child-jvm-output");
            thread.setDaemon(true);
            thread.start();
        });
    }
}
