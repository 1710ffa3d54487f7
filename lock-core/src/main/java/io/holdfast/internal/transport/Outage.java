package io.holdfast.internal.transport;

import io.holdfast.internal.node.NodeException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the last attempts to connect have shown. It keeps a dead or frozen server cheap under load, while a call that
 * comes alone still gets an attempt of its own. Guarded by its {@link Pipeline}.
 */
final class Outage {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long SLOW_CONNECT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int HOPEFUL_CALLS = 64;

    private @Nullable NodeException failure;
    private long failedAt;
    private long pauseNanos;
    private @Nullable NodeException silence;
    private long attemptAt;

    void attempting(long now) {
        attemptAt = now;
    }

    void failed(NodeException cause, long now) {
        failure = cause;
        failedAt = now;
        pauseNanos = Math.min(LONGEST_PAUSE_NANOS, Math.max(FIRST_PAUSE_NANOS, pauseNanos * 2));
        silence = null;
    }

    /** Silence brings no pause: it took long enough, and the calls that wait have deadlines of their own. */
    void fellSilent(String address) {
        silence = Failures.notSent(address + " has stopped answering");
    }

    void end() {
        failure = null;
        silence = null;
        pauseNanos = 0;
    }

    /** The last attempt's failure, while it is too soon for another. */
    @Nullable
    NodeException recentFailure(long now) {
        return now - failedAt < pauseNanos ? failure : null;
    }

    /** Why one more call should not wait for the attempt under way, if so. */
    @Nullable
    NodeException tooManyWaiting(int waiting, long now) {
        return waiting >= HOPEFUL_CALLS && now - attemptAt > SLOW_CONNECT_NANOS ? silence : null;
    }
}
