package io.holdfast.internal.engine;

import io.holdfast.HoldInfo;
import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A granted call as observers see it. The holds of a path or a multi-name lock share one, so it is listed and reported
 * once, and lasts until the last of them ends, even if that is through a re-entry. Never used under a monitor.
 */
final class Acquisition {
    private static final Logger LOG = LoggerFactory.getLogger(Acquisition.class);

    private final String name;
    private final long token;
    private final long since;
    private final Requester asker;
    private final boolean threadOwned;
    private final AtomicBoolean reported = new AtomicBoolean();

    Acquisition(String name, long token, long since, Requester asker, boolean threadOwned) {
        this.name = name;
        this.token = token;
        this.since = since;
        this.asker = asker;
        this.threadOwned = threadOwned;
    }

    long token() {
        return token;
    }

    HoldInfo describe(long now) {
        boolean openEnded = asker.options
                .longHoldThreshold()
                .filter(ChronoUnit.FOREVER.getDuration()::equals)
                .isPresent();
        return new HoldInfo(
                name, token, Duration.ofNanos(now - since), asker.thread, threadOwned, asker.shownTraceId(), openEnded);
    }

    /** Tells the listeners and the log, the first time. Stacks and logs are too slow for the timer thread. */
    void reportLong(EngineContext context) {
        if (reported.compareAndSet(false, true)) {
            HoldInfo hold = describe(context.now());
            context.events().publish(listener -> listener.onLongHold(hold));
            context.executors().warnings().execute(() -> warn(hold));
        }
    }

    private static void warn(HoldInfo hold) {
        if (!LOG.isWarnEnabled()) {
            return;
        }
        // A virtual thread usually has no name.
        String thread = "thread " + Text.quote(hold.thread().getName()) + " #"
                + hold.thread().getId();
        String held = "Lock " + Text.quote(hold.name()) + " (token " + hold.token() + ") is still held after "
                + hold.age().toMillis() + " ms, past its long-hold threshold, by process " + Text.quote(hold.holder());
        if (hold.isThreadOwned()) {
            LOG.warn("{}, {}.", held, thread, new HoldingThread(hold.thread()));
        } else {
            LOG.warn("{}, through a handle that {} asked for.", held, thread);
        }
    }

    /** Carries another thread's stack to the log. It is never thrown. */
    private static final class HoldingThread extends Exception {
        private static final long serialVersionUID = 1L;

        HoldingThread(Thread thread) {
            super("Nothing was thrown: this is where the holding thread is now.");
            setStackTrace(thread.getStackTrace());
        }
    }
}
