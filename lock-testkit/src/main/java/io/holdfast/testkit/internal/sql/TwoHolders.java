package io.holdfast.testkit.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Two JVMs that do the same work on one database under one lock. The first is stopped with {@code SIGSTOP} in the middle of
 * that work. The second, its successor, gets the lock when the first one's lease has ended.
 */
public final class TwoHolders implements AutoCloseable {
    private final Database database;
    private final HolderProcess first;
    private final HolderProcess successor;
    private final List<String> failures = new ArrayList<>();
    private NavigableMap<Integer, String> steps = new TreeMap<>();

    private TwoHolders(Database database, HolderProcess first, HolderProcess successor) {
        this.database = database;
        this.first = first;
        this.successor = successor;
    }

    /**
     * Starts both, and lets each do the work once. The main class must {@linkplain HolderMain#serve serve} it, and is given the
     * JDBC URL and then the other arguments.
     */
    public static TwoHolders start(Database database, String classPath, Class<?> main, String... arguments)
            throws IOException {
        TwoHolders holders = new TwoHolders(
                database, launch(database, classPath, main, arguments), launch(database, classPath, main, arguments));
        try {
            holders.first.awaitReady();
            holders.successor.awaitReady();
            runToSuccess(holders.successor);
            runToSuccess(holders.first);
            holders.steps = holders.first.steps();
            assertThat(holders.steps).as("The SQL steps of the work").isNotEmpty();
            return holders;
        } catch (RuntimeException | AssertionError failure) {
            holders.close();
            throw failure;
        }
    }

    /**
     * Stops the first holder before each of its SQL steps in turn, and resumes it at the worst time: when the successor has
     * read and is about to write, or waits for a row. The successor must succeed, and the check follows each round.
     */
    public void stopAtEveryStep(Runnable check) {
        int lastWrite = last(HolderMain.WRITE);
        for (int step : steps.keySet()) {
            stopFirstBefore(step);
            successor.run(lastWrite);
            successor.await(
                    "reach its write", () -> successor.hasPaused() || successor.hasEnded() || database.hasRowWaiter());
            resumeFirst();
            first.await("end or wait", () -> first.hasEnded() || (successor.hasPaused() && database.hasRowWaiter()));
            successor.await("reach its write", () -> successor.hasPaused() || successor.hasEnded());
            assertThat(successor.hasPaused()).as("The successor: %s", successor).isTrue();
            successor.proceed();
            successor.await("end", successor::hasEnded);
            awaitFirst();
            assertThat(successor.succeeded()).as("The successor: %s", successor).isTrue();
            check.run();
        }
    }

    /**
     * Stops the first holder until the successor's call has ended: before its first SQL step, after its last write, and
     * before its commit, with whatever rows it has locked.
     *
     * @return whether the successor succeeded each time
     */
    public boolean stopUntilTheSuccessorEnds() {
        boolean succeeded = true;
        int afterWrite = Objects.requireNonNullElse(steps.higherKey(last(HolderMain.WRITE)), steps.lastKey());
        for (int step : new TreeSet<>(List.of(steps.firstKey(), afterWrite, last("commit")))) {
            stopFirstBefore(step);
            successor.run(HolderMain.NO_PAUSE);
            successor.await("end while the other is stopped", successor::hasEnded);
            resumeFirst();
            awaitFirst();
            succeeded &= successor.succeeded();
        }
        return succeeded;
    }

    /** The exceptions with which the stopped holder's calls have ended. */
    public List<String> failuresOfTheStopped() {
        return List.copyOf(failures);
    }

    @Override
    public void close() {
        first.close();
        successor.close();
    }

    /** The number of the last call of this method, or else of the last step. */
    private int last(String method) {
        return steps.descendingKeySet().stream()
                .filter(step -> method.equals(steps.get(step)))
                .findFirst()
                .orElse(steps.lastKey());
    }

    private void stopFirstBefore(int step) {
        first.run(step);
        first.await("pause", first::hasPaused);
        first.signal("STOP");
    }

    private void awaitFirst() {
        first.await("end", first::hasEnded);
        first.failure().ifPresent(failures::add);
    }

    private void resumeFirst() {
        first.proceed();
        first.signal("CONT");
    }

    private static void runToSuccess(HolderProcess holder) {
        holder.run(HolderMain.NO_PAUSE);
        holder.await("end", holder::hasEnded);
        assertThat(holder.succeeded()).as("An undisturbed holder: %s", holder).isTrue();
    }

    private static HolderProcess launch(Database database, String classPath, Class<?> main, String... arguments)
            throws IOException {
        List<String> all = new ArrayList<>(List.of(database.url()));
        all.addAll(List.of(arguments));
        return new HolderProcess(classPath, main, all);
    }
}
