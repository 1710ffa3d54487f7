package io.holdfast.internal.transport;

import io.holdfast.internal.util.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Follows an application's client that talks to the Sentinels itself, and offers no event when the master changes. */
final class PolledLocator implements Locator {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Supplier<Server> master;
    private final Scheduler timer;
    private volatile boolean closed;

    PolledLocator(Supplier<Server> master, Scheduler timer) {
        this.master = master;
        this.timer = timer;
    }

    @Override
    public String address() {
        return master.get().address();
    }

    @Override
    public Server locate() {
        return master.get();
    }

    @Override
    public boolean followsFailover() {
        return true;
    }

    @Override
    public void watch(Runnable moved) {
        poll(master.get(), moved);
    }

    @Override
    public void close() {
        closed = true;
    }

    private void poll(Server last, Runnable moved) {
        if (closed) {
            return;
        }
        Server current = master.get();
        timer.after(INTERVAL_NANOS, () -> poll(current, moved));
        if (!current.equals(last)) {
            moved.run();
        }
    }
}
