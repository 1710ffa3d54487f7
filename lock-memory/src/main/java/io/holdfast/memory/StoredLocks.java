package io.holdfast.memory;

import io.holdfast.HoldInfo;
import io.holdfast.LockHolder;
import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.LockPath;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All the locks of one store, under one monitor.
 *
 * <p>A lock that becomes free is offered to its first waiter: that ticket becomes the holder for a short time, and is woken. Its next
 * attempt gets the full lease. No timer is needed, because every operation first removes the holders whose leases have ended, and the
 * first waiter of a lock asks again when a lease of that lock ends.
 */
final class StoredLocks {
    /** How long a waiter that does not answer keeps the lock from the next. */
    private static final Duration OFFER = Duration.ofSeconds(2);

    /** Waiters are woken, so they poll only in case a notification is lost. */
    private static final Duration FASTEST_POLL = Duration.ofMillis(250);

    /** A crowd of waiters polls more slowly: about a thousand times a second in all. */
    private static final Duration POLL_PER_WAITER = Duration.ofMillis(1);

    /** The API's own {@code pid@host}, so that a lock's holder and a client's holds show the same. */
    private static final String THIS_PROCESS =
            new HoldInfo("", 0, Duration.ZERO, Thread.currentThread(), false).holder();

    private final long origin = System.nanoTime();
    private volatile boolean available = true;

    // The rest is guarded by this.

    /** Only the locks that have a holder. A tree gives its memory back as it shrinks, which a hash table does not. */
    private final Map<String[], StoredLock> locks = new TreeMap<>(Arrays::compare);

    private final NavigableSet<StoredTicket> holders = new TreeSet<>(StoredTicket.BY_EXPIRY);
    private final List<Runnable> notifications = new ArrayList<>();
    private int waiters;
    private long now;

    /** It starts at the clock, so that a database which outlives one test's store still sees rising tokens in the next. */
    private long lastToken = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());

    boolean isAvailable() {
        return available;
    }

    void setAvailable(boolean available) {
        this.available = available;
    }

    /** @param otherPermits gives the answer if the semaphore is in use with another number of permits */
    CompletableFuture<Attempt> attempt(
            StoredTicket ticket, boolean mayWait, IntFunction<CompletableFuture<Attempt>> otherPermits) {
        return update(ticket.key(), lock -> {
            int inUse = lock.permitsInUse();
            return ticket.isPermit() && inUse != 0 && inUse != ticket.request.permits()
                    ? otherPermits.apply(inUse)
                    : CompletableFuture.completedFuture(decide(lock, ticket, mayWait));
        });
    }

    Possession extend(StoredTicket ticket, Duration lease) {
        return update(ticket.key(), lock -> {
            if (!ticket.holding) {
                return Possession.NOT_HELD;
            }
            change(lock, ticket, ticket.mode, lease);
            return Possession.HELD;
        });
    }

    Possession amend(StoredTicket ticket, LockMode mode, long token, Duration lease) {
        return update(ticket.key(), lock -> {
            if (!ticket.holding) {
                return Possession.NOT_HELD;
            }
            change(lock, ticket, mode, lease);
            ticket.token = Math.max(ticket.token, token);
            lastToken = Math.max(lastToken, token);
            return Possession.HELD;
        });
    }

    synchronized void describe(StoredTicket ticket, String thread, @Nullable String traceId) {
        ticket.thread = thread;
        ticket.traceId = traceId;
    }

    Possession expireAfter(StoredTicket ticket, Duration rest) {
        return update(ticket.key(), lock -> {
            if (!ticket.holding) {
                return Possession.NOT_HELD;
            }
            removeHolder(lock, ticket);
            ticket.expiresAt = now + rest.toNanos();
            addHolder(lock, ticket);
            return Possession.HELD;
        });
    }

    Possession release(StoredTicket ticket) {
        return update(ticket.key(), lock -> {
            if (ticket.released) {
                // The first release may have been the one that removed the lock.
                return Possession.HELD;
            }
            ticket.released = true;
            if (!ticket.holding) {
                dequeue(lock, ticket);
                return Possession.NOT_HELD;
            }
            removeHolder(lock, ticket);
            return Possession.HELD;
        });
    }

    Optional<LockInfo> inspect(LockKey key) {
        return update(
                key,
                lock -> lock.holders().stream()
                        .min(Comparator.comparingLong(holder -> holder.token))
                        .map(holder -> new LockInfo(
                                        key.name(),
                                        asHolder(holder),
                                        Duration.ofNanos(holder.expiresAt - now),
                                        lock.waiters(),
                                        holder.mode,
                                        lock.holders().size())
                                .withPermits(holder.isPermit() ? holder.request.permits() : 0)));
    }

    /** As on Redis, the holder finds out at its next renewal or release. */
    boolean forceRelease(LockKey key, long token) {
        return update(key, lock -> {
            Optional<StoredTicket> holder =
                    lock.holders().stream().filter(each -> each.token == token).findFirst();
            holder.ifPresent(found -> removeHolder(lock, found));
            return holder.isPresent();
        });
    }

    boolean lose(LockPath path) {
        return atomically(() -> {
            List<StoredTicket> losers = holders.stream()
                    .filter(holder -> holder.key().path().equals(path))
                    .toList();
            for (StoredTicket loser : losers) {
                loser.lost = true;
                notifications.add(loser.listener::recheck);
            }
            losers.forEach(this::evict);
            return !losers.isEmpty();
        });
    }

    /** How many locks, holders and waiters take up memory. */
    synchronized int size() {
        return locks.size() + holders.size() + waiters;
    }

    /** Listeners are called outside the monitor, because a client may answer with a request on the same thread. */
    private <T> T atomically(Supplier<T> operation) {
        T result;
        List<Runnable> due;
        synchronized (this) {
            now = System.nanoTime() - origin;
            while (!holders.isEmpty() && holders.first().expiresAt <= now) {
                evict(holders.first());
            }
            result = operation.get();
            due = List.copyOf(notifications);
            notifications.clear();
        }
        due.forEach(Runnable::run);
        return result;
    }

    private <T> T update(LockKey key, Function<StoredLock, T> operation) {
        return atomically(() -> onLock(key, operation));
    }

    private void evict(StoredTicket holder) {
        onLock(holder.key(), lock -> {
            removeHolder(lock, holder);
            return holder;
        });
    }

    /** Runs an operation on one lock, serves the waiters that it has let in, and forgets the lock if it is free. */
    private <T> T onLock(LockKey key, Function<StoredLock, T> operation) {
        // Two keys mean the same lock if their prefixes and first segments join to the same text.
        String[] id = key.path().segments().toArray(String[]::new);
        id[0] = key.rootText();
        StoredLock lock = locks.computeIfAbsent(id, absent -> new StoredLock());
        StoredTicket firstBefore = lock.firstWaiter();
        T result = operation.apply(lock);
        boolean served = serveWaiters(lock);
        StoredTicket first = lock.firstWaiter();
        if (lock.holders().isEmpty()) {
            locks.remove(id);
        } else if (first != null && (served || !first.equals(firstBefore))) {
            Duration delay = untilFirstExpiry(lock);
            notifications.add(() -> first.listener.wake(delay));
        }
        return result;
    }

    private boolean serveWaiters(StoredLock lock) {
        boolean served = false;
        for (StoredTicket next = lock.nextToServe(); next != null; next = lock.nextToServe()) {
            StoredTicket waiter = next;
            if (waiter.clientClosed.getAsBoolean()) {
                dequeue(lock, waiter);
            } else {
                grant(lock, waiter, shorter(OFFER, waiter.request.lease().duration()));
                notifications.add(() -> waiter.listener.wake(Duration.ZERO));
                served = true;
            }
        }
        return served;
    }

    private Attempt decide(StoredLock lock, StoredTicket ticket, boolean mayWait) {
        Duration lease = ticket.request.lease().duration();
        if (ticket.released) {
            return new Attempt.Busy(FASTEST_POLL);
        }
        if (ticket.holding) {
            change(lock, ticket, ticket.mode, lease);
        } else if (lock.admits(ticket)) {
            grant(lock, ticket, lease);
        } else {
            return refuse(lock, ticket, mayWait);
        }
        return new Attempt.Granted(ticket.token, 0, lease);
    }

    private Attempt refuse(StoredLock lock, StoredTicket ticket, boolean mayWait) {
        if (!mayWait) {
            dequeue(lock, ticket);
        } else if (lock.enqueue(ticket)) {
            waiters++;
        }
        Duration poll = FASTEST_POLL.plus(POLL_PER_WAITER.multipliedBy(waiters));
        return new Attempt.Busy(
                ticket.equals(lock.firstWaiter()) ? shorter(poll, untilFirstExpiry(lock)) : poll,
                lock.holders().stream().findFirst().map(this::asHolder).orElse(null));
    }

    private LockHolder asHolder(StoredTicket holder) {
        return new LockHolder(
                THIS_PROCESS, holder.token, Duration.ofNanos(now - holder.grantedAt), holder.thread, holder.traceId);
    }

    private void dequeue(StoredLock lock, StoredTicket ticket) {
        if (lock.dequeue(ticket)) {
            waiters--;
        }
    }

    private void grant(StoredLock lock, StoredTicket ticket, Duration lease) {
        dequeue(lock, ticket);
        ticket.grantNumber = ++lastToken;
        ticket.token = ticket.grantNumber;
        ticket.grantedAt = now;
        ticket.expiresAt = now + lease.toNanos();
        ticket.lost = false;
        addHolder(lock, ticket);
    }

    /** Sets a holder's mode, and makes its lease last at least so long from now. */
    private void change(StoredLock lock, StoredTicket holder, LockMode mode, Duration lease) {
        removeHolder(lock, holder);
        holder.mode = mode;
        holder.expiresAt = Math.max(holder.expiresAt, now + lease.toNanos());
        addHolder(lock, holder);
    }

    private void addHolder(StoredLock lock, StoredTicket ticket) {
        ticket.holding = true;
        lock.addHolder(ticket);
        holders.add(ticket);
    }

    private void removeHolder(StoredLock lock, StoredTicket holder) {
        holder.holding = false;
        lock.removeHolder(holder);
        holders.remove(holder);
    }

    private Duration untilFirstExpiry(StoredLock lock) {
        return Duration.ofNanos(Math.max(0, lock.firstExpiry() - now));
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }
}
