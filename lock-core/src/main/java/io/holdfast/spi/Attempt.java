package io.holdfast.spi;

import io.holdfast.LockHolder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The answer to an {@link Ask}. */
public sealed interface Attempt {

    /**
     * The ticket holds the lock.
     *
     * @param token larger than every token that this lock has had, spare ones included
     * @param spareTokens how many tokens after {@code token} are reserved for passing the lock inside the JVM
     * @param ttl how long the store keeps the lock at least, counted from when the ask was made
     */
    record Granted(long token, int spareTokens, Duration ttl) implements Attempt {}

    /**
     * Someone else holds the lock in a conflicting mode, or is ahead in its queue.
     *
     * @param retryAfter when to ask again if the listener hears nothing. The engine asks sooner if a caller's time
     *     runs out a second or more after this answer.
     * @param holder one who holds the lock, for a timeout to name; null if there is none or it is not known
     */
    record Busy(Duration retryAfter, @Nullable LockHolder holder) implements Attempt {
        public Busy(Duration retryAfter) {
            this(retryAfter, null);
        }
    }

    /**
     * The votes of several stores were split, so perhaps nobody has the lock. A caller without patience is then given a little, which lets the
     * backend's queue choose a winner.
     */
    record Contested() implements Attempt {}
}
