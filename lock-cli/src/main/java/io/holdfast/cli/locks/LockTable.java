package io.holdfast.cli.locks;

import io.holdfast.cli.support.ByteString;
import io.holdfast.cli.support.Escapes;
import io.holdfast.cli.support.TimeText;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row for each holder, and no space within a cell.
 *
 * @param masters how many the Redlock has, or 0 to leave that column out
 */
record LockTable(List<HeldLock> locks, int masters) {
    private static final List<String> HEADINGS =
            List.of("NAME", "MODE", "TOKEN", "HOST", "PID", "AGE", "LEFT", "WAITERS", "MASTERS", "THREAD", "TRACE");
    private static final String UNKNOWN = "-";

    /** A longer cell shifts its own row, so that one name of a kilobyte does not widen all the others. */
    private static final int WIDEST_COLUMN = 60;

    private static final int LONGEST_TEXT = 255;

    void printTo(PrintWriter out) {
        List<List<String>> rows = new ArrayList<>(List.of(shown(HEADINGS)));
        for (HeldLock lock : locks) {
            String name = lock.name().label();
            lock.holders().forEach(holder -> rows.add(shown(row(name, lock, holder))));
        }
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                int width = row.get(column).length();
                widths[column] = Math.max(widths[column], width > WIDEST_COLUMN ? 0 : width);
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(row.get(0));
            for (int column = 1; column < widths.length; column++) {
                int gap = Math.max(0, widths[column - 1] - row.get(column - 1).length());
                line.append(" ".repeat(gap + 2)).append(row.get(column));
            }
            out.print(line.append('\n'));
        }
        out.flush();
    }

    private List<String> row(String name, HeldLock lock, Holder holder) {
        boolean foreign = holder.isForeign();
        return List.of(
                name,
                Holder.nameOf(holder.mode()) + (holder.permits() == 0 ? "" : "/" + holder.permits()),
                foreign ? UNKNOWN : Long.toString(holder.token()),
                foreign ? holder.client() + ":" + shortened(holder.owner()) : shortened(holder.host()),
                Objects.toString(holder.pid(), UNKNOWN),
                foreign ? UNKNOWN : TimeText.show(Duration.ofMillis(holder.ageMillis())),
                holder.millisLeft() == Holder.FOREVER
                        ? "forever"
                        : TimeText.show(Duration.ofMillis(holder.millisLeft())),
                Long.toString(lock.waiters()),
                holder.masters() + "/" + masters,
                shortened(holder.thread()),
                shortened(holder.traceId()));
    }

    private List<String> shown(List<String> row) {
        List<String> cells = new ArrayList<>(row);
        if (masters == 0) {
            cells.remove(HEADINGS.indexOf("MASTERS"));
        }
        return cells;
    }

    private static String shortened(@Nullable String text) {
        return text == null ? UNKNOWN : shortened(ByteString.ofText(text));
    }

    private static String shortened(ByteString text) {
        if (text.bytes().length() > LONGEST_TEXT) {
            return Escapes.show(new ByteString(text.bytes().substring(0, LONGEST_TEXT))) + "...";
        }
        return text.bytes().isEmpty() ? UNKNOWN : Escapes.show(text);
    }
}
