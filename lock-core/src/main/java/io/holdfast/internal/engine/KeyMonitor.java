package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one {@link KeyState}: it lets in one event at a time, keeps the key's one alarm, and carries out the effects. */
final class KeyMonitor {
    private final EngineContext context;
    private final Consumer<KeyMonitor> onOnlyKept;
    private final Consumer<KeyMonitor> onRetired;

    @GuardedBy("this")
    private final KeyState state;

    @GuardedBy("this")
    private final Effects effects;

    @GuardedBy("this")
    private Scheduler.@Nullable Alarm alarm;

    @GuardedBy("this")
    private long alarmAt;

    @GuardedBy("this")
    private boolean alarmIsUrgent;

    /**
     * Both callbacks run under the monitor, perhaps more than once.
     *
     * @param onOnlyKept see {@link KeyState#isOnlyKept}
     * @param onRetired the key is no longer in use
     */
    KeyMonitor(EngineContext context, LockKey key, Consumer<KeyMonitor> onOnlyKept, Consumer<KeyMonitor> onRetired) {
        this.context = context;
        this.onOnlyKept = onOnlyKept;
        this.onRetired = onRetired;
        this.effects = new Effects(event -> compute(CallMode.NON_BLOCKING, state -> {
            event.run();
            return true;
        }));
        this.state = new KeyState(context, key, effects);
    }

    /** An event that brings no news but the time. */
    void tick() {
        compute(CallMode.NON_BLOCKING, current -> true);
    }

    /** Applies an event, lets the state machine advance, and then does what it has decided. */
    void update(Consumer<KeyState> event) {
        compute(CallMode.NON_BLOCKING, current -> {
            event.accept(current);
            return true;
        });
    }

    /** As {@link #update}, with a result, and perhaps with I/O on the calling thread. */
    <T extends @Nullable Object> T compute(CallMode mode, Function<KeyState, T> event) {
        try {
            return apply(mode, event);
        } catch (Error interrupted) {
            Errors.occurred = true;
            throw interrupted;
        }
    }

    /** See {@link KeyState#restart}. The alarm is set anew, since the Error may have lost it. */
    void restart() {
        synchronized (this) {
            cancelAlarm();
        }
        update(KeyState::restart);
    }

    private <T extends @Nullable Object> T apply(CallMode mode, Function<KeyState, T> event) {
        List<Runnable> steps = List.of();
        try {
            synchronized (this) {
                try {
                    effects.begin(mode);
                    state.checkValidity();
                    T result = event.apply(state);
                    advance();
                    return result;
                } finally {
                    steps = effects.take();
                }
            }
        } finally {
            for (int index = 0; index < steps.size(); index++) {
                steps.get(index).run();
            }
        }
    }

    @GuardedBy("this")
    private void advance() {
        long now = context.now();
        state.advance(now);
        if (state.isOnlyKept(now)) {
            onOnlyKept.accept(this);
        }
        if (state.isRetired()) {
            cancelAlarm();
            onRetired.accept(this);
        } else if (!effects.mayBlock()) {
            // After a request on the caller's thread, the answer's event sets the alarm. A free lock so needs only one.
            setAlarm(now, state.dueAt(now));
        }
    }

    /** An alarm that is too early stays, since a needless tick costs less than moving the alarm at every event. */
    @GuardedBy("this")
    private void setAlarm(long now, long dueAt) {
        // A renewal must not wait for the alarms of a crowd of waiters whose time is up.
        boolean urgent = state.hasHold();
        if (alarm != null
                && (alarmIsUrgent || !urgent)
                && !Nanos.reached(now, alarmAt)
                && Nanos.reached(dueAt, alarmAt)) {
            return;
        }
        cancelAlarm();
        if (dueAt - now < Nanos.NEVER / 2) {
            alarmAt = dueAt;
            alarmIsUrgent = urgent;
            alarm = urgent
                    ? context.scheduler().urgentlyAt(dueAt, this::tick)
                    : context.scheduler().at(dueAt, this::tick);
        }
    }

    @GuardedBy("this")
    private void cancelAlarm() {
        Scheduler.Alarm set = alarm;
        alarm = null;
        if (set != null) {
            set.cancel();
        }
    }
}
