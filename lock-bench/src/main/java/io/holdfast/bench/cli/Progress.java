package io.holdfast.bench.cli;

import io.holdfast.bench.report.Plain;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** One line for each finished cell, with the time left. Whole lines read as well in a log as on a terminal. */
final class Progress {
    /** The first guess weighs as much as this many real cells. */
    private static final int GUESS_WEIGHT = 2;

    private final PrintWriter out;
    private final LongSupplier nanoTime;
    private final int total;
    private final Duration guessPerCell;
    private final Duration afterwards;
    private final long start;
    private int done;

    /** Announces the work. {@code afterwards} is what the command still has to do once these cells are done. */
    Progress(PrintWriter out, LongSupplier nanoTime, String what, int total, Duration guess, Duration afterwards) {
        this.out = out;
        this.nanoTime = nanoTime;
        this.total = total;
        this.guessPerCell = guess.dividedBy(total);
        this.afterwards = afterwards;
        this.start = nanoTime.getAsLong();
        out.println(what + ": " + total + (total == 1 ? " cell" : " cells") + ", about " + clock(guess) + ".");
    }

    void finished(String outcome) {
        done++;
        Duration perCell = Duration.ofNanos(nanoTime.getAsLong() - start)
                .plus(guessPerCell.multipliedBy(GUESS_WEIGHT))
                .dividedBy(done + GUESS_WEIGHT);
        Duration left = perCell.multipliedBy(total - done).plus(afterwards);
        out.println("[" + done + "/" + total + ", " + clock(left) + " left] " + Plain.line(outcome));
    }

    static String clock(Duration time) {
        return time.toMinutes() == 0
                ? time.toSeconds() + " s"
                : time.toMinutes() + " min " + time.toSecondsPart() + " s";
    }
}
