package io.holdfast.internal.engine;

import io.holdfast.LockLostException;
import io.holdfast.LockMode;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the calling thread's own holds make of a blocking call. Each key is entered again if a hold covers it, refused if
 * a hold conflicts with it, and otherwise still wanted.
 *
 * @param entered the entries made, which whoever goes on must keep or close
 * @param wanted what remains to be asked of Redis, in order
 */
record Reentry(List<KeyGrant> entered, List<LockRequest> wanted) {

    /** An asynchronous call has no thread. */
    static Reentry none(List<LockRequest> requests) {
        return new Reentry(List.of(), requests);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The thread's earlier entries keep those holds as they were.
    static Reentry of(KeyTable table, List<LockRequest> requests, Requester requester) {
        Reentry reentry = new Reentry(new ArrayList<>(0), new ArrayList<>(requests.size()));
        try {
            for (LockRequest request : requests) {
                reentry.add(table, request, requester);
            }
            return reentry;
        } catch (RuntimeException refused) {
            KeyGrant.leaveAll(reentry.entered);
            throw refused;
        }
    }

    static IllegalStateException notReentrant(String name) {
        return new SelfDeadlockException("Lock " + Text.quote(name)
                + " is held by this very thread, so a request that is not reentrant would wait for itself.");
    }

    private void add(KeyTable table, LockRequest request, Requester requester) {
        boolean again = false;
        boolean beside = false;
        for (KeyMonitor monitor : table.mayHold(requester.thread, request.key())) {
            Found found =
                    monitor.compute(CallMode.NON_BLOCKING, state -> find(state.currentHold(), request, requester));
            if (found != null && found.entry != null) {
                entered.add(new KeyGrant(table.context(), monitor, found.entry));
                again = true;
                break;
            }
            beside |= found != null;
        }
        // In this order, because a lost hold is remembered before its key lets go of it.
        if (requester.owner != null) {
            refuseIfLost(request.key(), table.context().lostHolds().find(requester.thread, request.key()));
        }
        if (!again) {
            wanted.add(beside ? request.withPrecedence(Precedence.AHEAD) : request);
        }
    }

    private static @Nullable Found find(@Nullable LocalHold hold, LockRequest request, Requester requester) {
        if (hold == null || !hold.isOwnedBy(requester.thread)) {
            return null;
        }
        boolean reentrant = requester.owner != null;
        if (reentrant && request.mode() != LockMode.PERMIT && hold.serves(request)) {
            return new Found(hold.enterAgain(request, requester));
        }
        LockMode held = hold.lease().mode();
        // Even a reader's parent may be closed to it, by a writer that waits below for what this thread holds.
        if (Modes.isIntention(held) && !Modes.isIntention(request.mode())) {
            throw parentOfOwn(request.key().name());
        }
        if (Modes.conflict(held, request.mode())) {
            String name = request.key().name();
            if (held == LockMode.PERMIT || request.mode() == LockMode.PERMIT) {
                throw permitBesideLock(name);
            }
            throw reentrant ? upgrade(name) : notReentrant(name);
        }
        return new Found(null);
    }

    private static IllegalStateException upgrade(String name) {
        return new SelfDeadlockException("Lock " + Text.quote(name)
                + " is held by this very thread for reading, so a request to write would wait for itself. "
                + "Close the read lock first, or write first and then downgrade.");
    }

    private static IllegalStateException permitBesideLock(String name) {
        return new SelfDeadlockException("Lock " + Text.quote(name)
                + " is held by this very thread, and a semaphore and a lock of one name exclude each other, "
                + "so this request would wait for itself. Give them different names.");
    }

    private static IllegalStateException parentOfOwn(String name) {
        return new SelfDeadlockException("Lock " + Text.quote(name)
                + " is held by this very thread through a path below it, so this request could wait for itself. "
                + "Close that path first, or take the parent before its child.");
    }

    private static void refuseIfLost(LockKey key, LostHolds.@Nullable Loss lost) {
        if (lost != null && lost.hasOpenHandle()) {
            LockLostException refusal = new LockLostException(key.name(), lost.token(), lost.cause());
            refusal.addSuppressed(
                    new IllegalStateException("This thread cannot take the lock again until it has closed "
                            + "that handle. To let a lease run out unclosed, acquire with withReentrant(false)."));
            throw refusal;
        }
    }

    /** A hold of the thread, with the new entry if it serves the request. */
    private record Found(LocalHold.@Nullable Entry entry) {}

    /** A blocking request would wait for a lock that its own thread holds. */
    static final class SelfDeadlockException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        SelfDeadlockException(String message) {
            super(message);
        }
    }
}
