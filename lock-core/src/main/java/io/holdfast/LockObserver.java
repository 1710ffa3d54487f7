package io.holdfast;

import org.jspecify.annotations.Nullable;

/**
 * Follows each call for a lock, for tracing. Unlike a {@link LockListener} it is called as things happen, and first on the thread that
 * asks, so it can read that thread's context. It must be quick. An exception from it is logged, and does not fail the call. Re-entry is
 * not observed.
 */
public interface LockObserver {

    /** A call begins, on this thread. Null leaves it unobserved. */
    @Nullable
    Wait waiting(String name);

    /** One call. One of the methods ends it: on the asking thread if the call blocks, and else on a pool thread of the client. */
    interface Wait {
        /** The result must not keep the handle, or the client could not tell when the caller has dropped it. */
        Hold acquired(LockHandle held);

        void timedOut(@Nullable LockHolder holder);

        void failed(Throwable failure);

        /** It was interrupted or cancelled. */
        void withdrawn();
    }

    /** One acquisition. */
    interface Hold {
        /** See {@link LockHandle#openScope}. */
        Scope openScope();

        /** The handle was closed, on any thread. A handle may never be closed: {@link LockHandle#onLost} tells of that end. */
        void closed(@Nullable LossCause loss);
    }

    /** Close it on the thread that opened it, by a try with resources. */
    interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
