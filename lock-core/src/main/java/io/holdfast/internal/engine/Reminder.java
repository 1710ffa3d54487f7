package io.holdfast.internal.engine;

import io.holdfast.internal.util.Scheduler.Alarm;
import org.jspecify.annotations.Nullable;

/** An alarm that runs its action as an update of a line, at the earliest time it has been set to. Guarded by the line. */
final class Reminder {
    private final Line line;
    private final Runnable action;
    private @Nullable Alarm alarm;
    private long due;
    private int generation;

    Reminder(Line line, Runnable action) {
        this.line = line;
        this.action = action;
    }

    boolean isSet() {
        return alarm != null;
    }

    void noLaterThan(long time) {
        if (alarm != null && Nanos.reached(time, due)) {
            return;
        }
        cancel();
        int setIn = generation;
        due = time;
        alarm = line.context().scheduler().at(time, () -> line.update(() -> goOff(setIn)));
    }

    void cancel() {
        generation++;
        if (alarm != null) {
            alarm.cancel();
            alarm = null;
        }
    }

    private void goOff(int setIn) {
        if (setIn == generation) {
            alarm = null;
            action.run();
        }
    }
}
