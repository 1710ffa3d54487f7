package io.holdfast.internal.protocol;

import io.holdfast.spi.Ask;
import io.holdfast.spi.CallMode;
import org.jspecify.annotations.Nullable;

/**
 * One request for a lock, as it is sent to a master.
 *
 * @param number counts the requests of one ticket. Messages echo it, so that those about an earlier request can be
 *     ignored
 * @param ballot null outside Redlock
 * @param deadline on {@link System#nanoTime()}
 */
public record AcquireRequest(
        Intent intent, int number, @Nullable Ballot ballot, long deadline, CallMode mode) {

    /** What the owner wants. */
    public enum Intent {
        /** The lock, or nothing. */
        TRY("try"),
        /** The lock, or a place in its queue. */
        QUEUE("queue"),
        /** A place in the queue, even if the lock is free. */
        STAND_BY("stand-by");

        @SuppressWarnings("ImmutableEnumChecker") // Nobody writes to it.
        private final byte[] word;

        Intent(String word) {
            this.word = Bytes.of(word);
        }

        public static Intent of(Ask ask) {
            return ask.patience().isZero() ? TRY : QUEUE;
        }

        byte[] word() {
            return word;
        }
    }

    /**
     * What makes a request part of a Redlock round.
     *
     * @param proposal the token that every master should grant if its counter allows, or 0
     * @param rank the place in the queue, the same on every master so that all serve the same waiter, or 0
     */
    public record Ballot(long proposal, long rank) {}

    /** The same request, for a thread other than its caller's. */
    AcquireRequest nonBlocking() {
        return new AcquireRequest(intent, number, ballot, deadline, CallMode.NON_BLOCKING);
    }

    /** As {@link #nonBlocking}, and asks only for a place in the queue. */
    public AcquireRequest standBy() {
        return new AcquireRequest(Intent.STAND_BY, number, ballot, deadline, CallMode.NON_BLOCKING);
    }
}
