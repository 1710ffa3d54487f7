package io.holdfast.spi;

import io.holdfast.LockMode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One owner id, from its first ask to its release. No request of a ticket, however late or often it reaches the store,
 * may touch another owner's lock, or end a lease while its holder counts on it.
 *
 * <p>The engine has at most one attempt outstanding, and releases only once that has settled, or after a
 * {@linkplain LockBackend#restart restart}. It releases every ticket,
 * granted or not, repeats a release that fails, and asks nothing else afterwards. Extensions and amendments may
 * overlap anything.
 */
public interface Ticket {

    /** Asks for the lock. If the ticket has it already, answers with the same token and the full lease. */
    CompletableFuture<Attempt> attempt(Ask ask);

    /**
     * Makes the lock last at least {@code lease} from now, if this ticket still has it.
     *
     * @param token the granted or spare token now in use, for {@link LockBackend#inspect} to show
     */
    CompletableFuture<Possession> extend(Duration lease, long token);

    /**
     * Changes what this ticket holds, if it still does. It is never asked of a backend that gives only plain locks.
     *
     * @param mode the mode from now on: the present one, or one that admits more
     * @param token at least the one in use; once this has succeeded, every later grant of the lock gets a larger one
     * @param lease as for {@link #extend}, or zero to leave the lease alone
     */
    default CompletableFuture<Possession> amend(LockMode mode, long token, Duration lease) {
        throw new UnsupportedOperationException("This backend gives only plain locks.");
    }

    /**
     * Makes the lock end {@code rest} from now, if this ticket still has it. This alone may shorten a lease. It is asked when the holder
     * has left before its {@linkplain io.holdfast.LockOptions#withMinHold minimum hold} is over, and only the release follows it, at
     * that time. Unless it is overridden, the lock of a client that ends meanwhile stays for the whole lease.
     */
    default CompletableFuture<Possession> expireAfter(Duration rest, long token) {
        return extend(rest, token);
    }

    /**
     * Whether every later grant of this ticket's lock is sure to draw a larger token than {@code other} has, with no amendment. That is so if
     * one counter serves both. It is asked about two granted levels of a path, which then need not wait for {@link #amend}.
     */
    default boolean hasPassedTokenOf(Ticket other) {
        return false;
    }

    /**
     * Stores who uses the lock, if this ticket still has it, for {@link LockBackend#inspect} and for refusals to show. It is called once a
     * hold has lasted a second. Nothing waits for it, and it changes no lease. Both texts are the user's, of at most 100 code points.
     */
    default void describe(String thread, @Nullable String traceId) {}

    /**
     * Gives up the lock or the place in its queue, and stops any request still under way from taking it. Answers
     * {@link Possession#NOT_HELD} only if it is sure that this ticket's own release did not remove the lock.
     */
    CompletableFuture<Possession> release(CallMode mode);

    /**
     * Releases and, if that works, makes the first attempt of the next ticket for the same lock, so the second answer
     * may take two command timeouts. A backend that needs only one trip overrides this.
     */
    default Relay releaseThenAttempt(Ticket next, Ask ask) {
        CompletableFuture<Possession> released = release(CallMode.NON_BLOCKING);
        Ask later = new Ask(ask.number(), ask.patience(), CallMode.NON_BLOCKING);
        return new Relay(released, released.thenCompose(possession -> next.attempt(later)));
    }

    /** The two answers of {@link #releaseThenAttempt}. */
    record Relay(CompletableFuture<Possession> released, CompletableFuture<Attempt> attempted) {}
}
