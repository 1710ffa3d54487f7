package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.util.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks at each call of a {@link Pipeline} when half of its time has passed, and again at its deadline. Nearly all calls are answered long
 * before that, so they share one alarm. The pipeline's lock guards it.
 */
final class CallChecks {
    /** Each round reads all the calls, so rounds are this far apart for each, which bounds their share of the timer's thread. */
    private static final long PAUSE_PER_CALL_NANOS = 200;

    private final Scheduler timer;
    private final Object pipeline;
    private final Collection<PendingCall> queue;
    private final List<PooledConnection> pool;
    private final Consumer<PendingCall> atHalfTime;
    private final Consumer<PendingCall> atDeadline;
    private Scheduler.@Nullable Alarm alarm;
    private long alarmAt;

    /** The two actions are called without the pipeline's lock. */
    CallChecks(
            Scheduler timer,
            Object pipeline,
            Collection<PendingCall> queue,
            List<PooledConnection> pool,
            Consumer<PendingCall> atHalfTime,
            Consumer<PendingCall> atDeadline) {
        this.timer = timer;
        this.pipeline = pipeline;
        this.queue = queue;
        this.pool = pool;
        this.atHalfTime = atHalfTime;
        this.atDeadline = atDeadline;
    }

    /** The call must be in the queue or in a batch before the lock is left. */
    void watch(PendingCall call, long now) {
        call.checkAt = now + (call.request.deadlineNanos() - now) / 2;
        checkBy(call.checkAt);
    }

    private void checkBy(long time) {
        Scheduler.Alarm later = alarm;
        if (later == null || time - alarmAt < 0) {
            alarm = timer.at(time, this::check);
            alarmAt = time;
            if (later != null) {
                later.cancel();
            }
        }
    }

    private void check() {
        List<Runnable> steps = new ArrayList<>();
        synchronized (pipeline) {
            if (alarm != null) {
                alarm.cancel();
                alarm = null;
            }
            long now = System.nanoTime();
            List<PendingCall> calls = new ArrayList<>(queue);
            for (PooledConnection pooled : pool) {
                calls.addAll(pooled.batch == null ? List.of() : pooled.batch.calls);
            }
            long soonest = now + calls.size() * PAUSE_PER_CALL_NANOS;
            for (PendingCall call : calls) {
                if (call.claimed) {
                    continue;
                }
                if (call.isLate(now)) {
                    steps.add(() -> atDeadline.accept(call));
                    continue;
                }
                if (now - call.checkAt >= 0) {
                    call.checkAt = call.request.deadlineNanos();
                    steps.add(() -> atHalfTime.accept(call));
                }
                checkBy(call.checkAt - soonest < 0 ? soonest : call.checkAt);
            }
        }
        steps.forEach(Runnable::run);
    }
}
