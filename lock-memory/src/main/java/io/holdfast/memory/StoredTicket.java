package io.holdfast.memory;

import io.holdfast.LockMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.TicketListener;
import java.util.Comparator;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the store knows of one ticket. The monitor of {@link StoredLocks} guards the fields that change. */
final class StoredTicket {
    /** A holder must leave any set in this order before its lease changes. */
    static final Comparator<StoredTicket> BY_EXPIRY = Comparator.<StoredTicket>comparingLong(ticket -> ticket.expiresAt)
            .thenComparingLong(ticket -> ticket.grantNumber);

    final LockRequest request;
    final TicketListener listener;
    final BooleanSupplier clientClosed;

    LockMode mode;
    boolean holding;
    boolean released;

    /** Whether {@link InMemoryStore#loseLock} took its last grant away. It is read without the monitor. */
    volatile boolean lost;

    long token;

    @Nullable
    String thread;

    @Nullable
    String traceId;

    /** Unique in the store, which the token is not: all the keys of a path or a multi-name lock get the same one. */
    long grantNumber;

    // In nanoseconds since the store was made.
    long grantedAt;
    long expiresAt;

    StoredTicket(LockRequest request, TicketListener listener, BooleanSupplier clientClosed) {
        this.request = request;
        this.listener = listener;
        this.clientClosed = clientClosed;
        this.mode = request.mode();
    }

    boolean isPermit() {
        return mode == LockMode.PERMIT;
    }

    LockKey key() {
        return request.key();
    }
}
