package io.holdfast.chaos.rig;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the JVMs of one cell printed, and the exceptions of its lock. A lock may print without end, so this keeps the
 * beginning and the end of it. Thread-safe.
 */
public final class CellLog implements Consumer<String> {
    private static final int CHARS_AT_EACH_END = 200_000;
    private static final int LONGEST_LINE = 10_000;

    /** Many cells share a JVM. Each has threads of its own, which all descend from the one that plays it. */
    private static final InheritableThreadLocal<Consumer<String>> CURRENT = new InheritableThreadLocal<>() {
        @Override
        protected Consumer<String> initialValue() {
            return line -> System.err.println(line);
        }
    };

    private final StringBuilder beginning = new StringBuilder();
    private final Deque<String> end = new ArrayDeque<>();
    private int charsAtEnd;
    private long linesLeftOut;

    /** Where the calling thread's lines go. In a child JVM that is standard error, which the parent collects. */
    public static Consumer<String> current() {
        return CURRENT.get();
    }

    /** Writes the failure, with its stack and all its causes, to the {@link #current} log. */
    public static void report(String what, Throwable failure) {
        current().accept(describe(what, failure));
    }

    public static String describe(String what, Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return what + ": " + trace.toString().stripTrailing();
    }

    /** Where every thread of this JVM stands, which shows the cause of a hang. */
    public static String threadDump() {
        return Thread.getAllStackTraces().entrySet().stream()
                .flatMap(each -> Stream.concat(
                        Stream.of("Thread \"" + each.getKey().getName() + "\" is "
                                + each.getKey().getState()),
                        Stream.of(each.getValue()).map(frame -> "\tat " + frame)))
                .collect(Collectors.joining("\n"));
    }

    /** Makes this the {@link #current} log of the calling thread, and of the threads that it starts. */
    public void makeCurrent() {
        CURRENT.set(this);
    }

    /** Adds one line or several. */
    @Override
    public synchronized void accept(String lines) {
        lines.lines().forEach(this::add);
    }

    public synchronized String text() {
        StringBuilder text = new StringBuilder(beginning);
        if (linesLeftOut > 0) {
            text.append('[').append(linesLeftOut).append(" lines are left out.]\n");
        }
        end.forEach(text::append);
        return text.toString();
    }

    private void add(String line) {
        // Cutting the line could cut a password, whose rest would then not be recognised and hidden.
        String kept = line.length() > LONGEST_LINE ? "[A line of " + line.length() + " characters.]\n" : line + "\n";
        if (beginning.length() < CHARS_AT_EACH_END) {
            beginning.append(kept);
            return;
        }
        end.addLast(kept);
        charsAtEnd += kept.length();
        while (charsAtEnd > CHARS_AT_EACH_END) {
            charsAtEnd -= end.removeFirst().length();
            linesLeftOut++;
        }
    }
}
