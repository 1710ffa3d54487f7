package io.holdfast.catalog;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A client's view of a session that its server ends after some silence. The time counts from when the last answered
 * request was sent, so the client stops trusting the session before the server ends it. Once lost, it stays lost.
 */
final class SessionLease {
    /** How often a client looks at its sessions, to renew them and to tell of a loss. */
    static final long CHECK_EVERY_MILLIS = 100;

    private final long lengthNanos;
    private final List<Runnable> callbacks = new ArrayList<>();
    private long renewedAt;
    private boolean lost;

    /** {@code sentAt} is the {@link System#nanoTime()} before the request that began the session. */
    SessionLease(Duration length, long sentAt) {
        lengthNanos = length.toNanos();
        renewedAt = sentAt;
    }

    synchronized boolean isValid() {
        return !lost && System.nanoTime() - renewedAt < lengthNanos;
    }

    /** Whether a third of the time has passed. */
    synchronized boolean isDue() {
        return System.nanoTime() - renewedAt > lengthNanos / 3;
    }

    /** Notes that the server has answered a request that was sent at this time. */
    synchronized void renewed(long sentAt) {
        if (isValid() && sentAt - renewedAt > 0) {
            renewedAt = sentAt;
        }
    }

    void onLost(Runnable callback) {
        synchronized (this) {
            if (!lost) {
                callbacks.add(callback);
                return;
            }
        }
        callback.run();
    }

    synchronized void forgetCallbacks() {
        callbacks.clear();
    }

    void lose() {
        List<Runnable> due;
        synchronized (this) {
            lost = true;
            due = List.copyOf(callbacks);
            callbacks.clear();
        }
        due.forEach(Runnable::run);
    }
}
