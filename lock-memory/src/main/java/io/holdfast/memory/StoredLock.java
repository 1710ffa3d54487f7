package io.holdfast.memory;

import io.holdfast.LockMode;
import io.holdfast.spi.Precedence;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The holders and the waiters of one key, and the rules for who may enter. The monitor of {@link StoredLocks} guards it. */
final class StoredLock {
    private final NavigableSet<StoredTicket> holders = new TreeSet<>(StoredTicket.BY_EXPIRY);

    /** How many holders each mode has, so that a check for conflicts need not visit them all. */
    private final Map<LockMode, Integer> heldModes = new EnumMap<>(LockMode.class);

    private final Set<StoredTicket> queue = new LinkedHashSet<>();

    /** The waiters of {@link Precedence#AHEAD}, who need not wait for their turn. They stand in the queue too. */
    private final Set<StoredTicket> overtakers = new LinkedHashSet<>();

    private int waitersForPermits;

    /** The number of permits that the last holder or waiter of a permit has asked for. */
    private int permits;

    /** The number of permits with which the lock is held or awaited, or 0 if it is not. */
    int permitsInUse() {
        return waitersForPermits > 0 || heldModes.containsKey(LockMode.PERMIT) ? permits : 0;
    }

    /** Whether the ticket can be granted the lock now. */
    boolean admits(StoredTicket ticket) {
        if (ticket.isPermit() && heldModes.getOrDefault(LockMode.PERMIT, 0) >= ticket.request.permits()) {
            return false;
        }
        if (heldModes.keySet().stream().anyMatch(held -> conflict(held, ticket.mode))) {
            return false;
        }
        StoredTicket first = firstWaiter();
        return first == null
                || first.equals(ticket)
                || switch (ticket.request.precedence()) {
                    case AHEAD -> true;
                    case USUAL -> !conflict(first.mode, ticket.mode);
                    case FAIR -> false;
                };
    }

    /** A waiter that can be granted the lock now, or null. */
    @Nullable
    StoredTicket nextToServe() {
        StoredTicket first = firstWaiter();
        return overtakers.stream()
                .filter(this::admits)
                .findFirst()
                .orElse(first != null && admits(first) ? first : null);
    }

    @Nullable
    StoredTicket firstWaiter() {
        return queue.isEmpty() ? null : queue.iterator().next();
    }

    /** Returns false for a ticket that is in the queue already. It keeps its place. */
    boolean enqueue(StoredTicket ticket) {
        if (ticket.request.precedence() == Precedence.AHEAD) {
            overtakers.add(ticket);
        }
        boolean added = queue.add(ticket);
        if (added && ticket.isPermit()) {
            waitersForPermits++;
            permits = ticket.request.permits();
        }
        return added;
    }

    boolean dequeue(StoredTicket ticket) {
        overtakers.remove(ticket);
        boolean removed = queue.remove(ticket);
        if (removed && ticket.isPermit()) {
            waitersForPermits--;
        }
        return removed;
    }

    void addHolder(StoredTicket ticket) {
        holders.add(ticket);
        heldModes.merge(ticket.mode, 1, Integer::sum);
        if (ticket.isPermit()) {
            permits = ticket.request.permits();
        }
    }

    void removeHolder(StoredTicket ticket) {
        holders.remove(ticket);
        heldModes.computeIfPresent(ticket.mode, (mode, count) -> count == 1 ? null : count - 1);
    }

    Collection<StoredTicket> holders() {
        return holders;
    }

    /** When the first lease ends. Only for a lock that has a holder. */
    long firstExpiry() {
        return holders.first().expiresAt;
    }

    int waiters() {
        return queue.size();
    }

    private static boolean conflict(LockMode one, LockMode other) {
        return switch (one) {
            case EXCLUSIVE -> true;
            case INTENT_SHARED -> other == LockMode.EXCLUSIVE;
            case SHARED, INTENT_EXCLUSIVE, PERMIT -> other != one && other != LockMode.INTENT_SHARED;
        };
    }
}
