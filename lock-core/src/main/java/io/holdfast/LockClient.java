package io.holdfast;

import io.holdfast.internal.engine.ClientSettings;
import io.holdfast.internal.engine.Engine;
import io.holdfast.internal.engine.Tracing;
import io.holdfast.internal.util.Checks;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The entry point: gives out locks by name. It is thread-safe, and one per application is enough.
 *
 * <p>A name is 1 to 1,024 bytes of UTF-8; any other is refused with {@link IllegalArgumentException}. After {@link
 * #close()}, calls that concern a lock throw {@link IllegalStateException}. Later releases may add methods, so do not
 * implement this type.
 */
public interface LockClient extends AutoCloseable {

    /** A client with default settings, started as by {@link Builder#build}. It owns the backend and closes it. */
    static LockClient create(LockBackend backend) {
        return builder(backend).build();
    }

    /** Starts a client with other settings. The client will own the backend and close it. */
    static Builder builder(LockBackend backend) {
        return new Builder(backend);
    }

    /** The lock of that name, with this client's default options. Does no I/O. */
    DistributedLock lock(String name);

    /**
     * The lock of that name. Does no I/O.
     *
     * @throws IllegalArgumentException if the backend cannot keep its promises with these options
     */
    DistributedLock lock(String name, LockOptions options);

    /** The exclusive lock on a path, with this client's default options. Does no I/O. */
    DistributedLock lock(LockPath path);

    /**
     * The exclusive lock on a path, which also keeps out those who want an ancestor or a descendant. Does no I/O.
     *
     * @throws IllegalArgumentException if the backend cannot keep its promises for it
     */
    DistributedLock lock(LockPath path, LockOptions options);

    /** The read-write lock of that name, with this client's default options. Does no I/O. */
    DistributedReadWriteLock readWriteLock(String name);

    /**
     * The read-write lock of that name. Does no I/O.
     *
     * @throws IllegalArgumentException if the backend cannot keep its promises for it
     */
    DistributedReadWriteLock readWriteLock(String name, LockOptions options);

    /** The read-write lock on a path, with this client's default options. Does no I/O. */
    DistributedReadWriteLock readWriteLock(LockPath path);

    /**
     * The read-write lock on a path. Its readers keep out the writers of the path, its ancestors and its descendants. Does
     * no I/O.
     *
     * @throws IllegalArgumentException if the backend cannot keep its promises for it
     */
    DistributedReadWriteLock readWriteLock(LockPath path, LockOptions options);

    /** The lock on all these names, with this client's default options. Does no I/O. */
    DistributedLock lockAll(Collection<String> names);

    /**
     * The lock on all these names: a caller gets all of them, under one token, or none. Their order does not matter, and
     * neither do repeats. If one name is lost, all are. Does no I/O.
     *
     * @throws IllegalArgumentException unless there are 1 to 1,000 different names, or if the backend cannot keep its
     *     promises with these options
     */
    DistributedLock lockAll(Collection<String> names, LockOptions options);

    /** The semaphore of that name, with this client's default options. Does no I/O. */
    default DistributedLock semaphore(String name, int permits) {
        return semaphore(name, permits, LockOptions.defaults());
    }

    /**
     * A lock that at most {@code permits} handles hold at once. Each acquisition takes a permit with a lease and a token of
     * its own, even if its thread has one already. The permit belongs to its handle, which any thread may close, so {@link
     * LockOptions#withReentrant} has no effect. Permits and the plain lock of the same name exclude each other. Does no I/O.
     *
     * <p>While others hold or await the name with another number of permits, an acquisition fails at once with {@link
     * LockUnavailableException.Reason#PERMITS_DIFFER}.
     *
     * @throws IllegalArgumentException unless there are 1 to 10,000 permits, or if the backend cannot keep to the count, as
     *     under Redlock
     */
    default DistributedLock semaphore(String name, int permits, LockOptions options) {
        throw new UnsupportedOperationException("This client gives no semaphores.");
    }

    /**
     * Who holds the lock according to Redis, or empty if it is free. The answer can be stale when it arrives.
     *
     * @throws LockUnavailableException if Redis could not say
     */
    Optional<LockInfo> inspect(String name);

    /** As {@link #inspect(String)}. The holder of a path shows on its ancestors too, but not on its descendants. */
    Optional<LockInfo> inspect(LockPath path);

    /**
     * Frees the lock if {@link #inspect(String)} still shows this token. The holder learns of it only at its next renewal, so
     * two holders can overlap: this is for an operator who knows that the holder is stuck.
     *
     * @return whether that token held the lock
     * @throws LockUnavailableException if Redis could not say
     */
    boolean forceRelease(String name, long token);

    /**
     * As {@link #forceRelease(String, long)}, on this path alone. The holder keeps its ancestors until it hears of
     * the loss, or its lease ends.
     */
    boolean forceRelease(LockPath path, long token);

    /**
     * Checks that a free lock could be granted now, on every master of a cluster: for a health check. It does not wait for a
     * recovery to end, takes no lock, and makes no event.
     *
     * @throws LockUnavailableException with the reason that a call would meet
     */
    void ensureAvailable();

    /**
     * What this client holds now, the oldest first. A path or a multi-name lock is one hold, and re-entry adds none. Does
     * no I/O, but takes time in proportion to the names in use. A closed client holds nothing.
     */
    List<HoldInfo> holds();

    /** Adds a listener to a client that is running. Harmless on a closed one. */
    void addListener(LockListener listener);

    /** Removes a listener, if it is there. It may still hear an event that is being delivered. */
    void removeListener(LockListener listener);

    /**
     * Fails the waiters, gives holders the {@linkplain Builder#closeGrace grace period} to finish, tells the rest that
     * they have lost their locks, and closes the backend. Their work may be going on, so those locks are not released: each
     * stays in Redis until its lease ends. Harmless the second time.
     */
    @Override
    void close();

    /** Collects the settings of one client. Not thread-safe. */
    final class Builder {
        private final LockBackend backend;
        private final List<LockListener> listeners = new ArrayList<>();
        private @Nullable String keyPrefix;
        private LockOptions defaultOptions = LockOptions.defaults();
        private Duration closeGrace = Duration.ofSeconds(1);
        private boolean besideRedisson;
        private Tracing tracing = Tracing.DEFAULT;

        private Builder(LockBackend backend) {
            this.backend = Objects.requireNonNull(backend, "backend");
        }

        /**
         * Starts every key and channel with this text; {@code lock:} by default. It has at most 256 bytes, and a
         * <code>{</code> in it must open a complete hash tag.
         */
        public Builder keyPrefix(String keyPrefix) {
            this.keyPrefix = Checks.keyPrefix(keyPrefix);
            return this;
        }

        /** The options of each lock that is asked for without any. */
        public Builder defaultOptions(LockOptions options) {
            this.defaultOptions = Objects.requireNonNull(options, "options");
            return this;
        }

        /** Adds a listener for the events of every lock of the client. */
        public Builder listener(LockListener listener) {
            listeners.add(Objects.requireNonNull(listener, "listener"));
            return this;
        }

        /** Sets the observer of the client's calls; none by default. */
        public Builder observer(LockObserver observer) {
            this.tracing = new Tracing(tracing.traceIds(), Objects.requireNonNull(observer, "observer"));
            return this;
        }

        /**
         * Where the {@linkplain LockInfo#traceId trace id} of a hold comes from. It is read on the thread that asks for a lock, so it
         * must be quick, and is null outside a trace. The default reads {@code traceId} or {@code trace_id} from SLF4J's MDC, where
         * Micrometer Tracing and OpenTelemetry put it.
         */
        public Builder traceIds(Supplier<@Nullable String> current) {
            this.tracing = new Tracing(Objects.requireNonNull(current, "current"), tracing.observer());
            return this;
        }

        /** How long {@link LockClient#close()} lets holders finish; one second by default. */
        public Builder closeGrace(Duration grace) {
            this.closeGrace = Checks.notNegative("close grace", grace);
            return this;
        }

        /**
         * For a migration, while plain Redisson clients use the same keys: each side wakes the other's waiters, and this
         * one leaves turns for the other. It costs speed, since no lock is handed over or passed on. Off by default.
         * Redlock refuses it. It needs {@link #keyPrefix}: the text that Redisson's lock names have before this client's, which may be empty.
         *
         * <p>Holdfast and an {@code RLock} exclude each other with or without it. Redisson's read-write lock does not
         * respect a Holdfast holder, so the two must never run on one key.
         */
        public Builder besideRedisson(boolean beside) {
            this.besideRedisson = beside;
            return this;
        }

        /**
         * Starts the client. A server or key prefix that is new looks like one that has lost its locks, so this first waits out
         * the {@linkplain BackendOptions#withRecoveryGrace recovery grace} there.
         *
         * @throws IllegalStateException if {@link #besideRedisson} is set and {@link #keyPrefix} is not
         * @throws LockUnavailableException if locks can never work on this server under this prefix; the backend is then closed
         */
        public LockClient build() {
            if (besideRedisson && keyPrefix == null) {
                throw new IllegalStateException(
                        "besideRedisson needs a keyPrefix. With the default one, the lock \"a\" lies at \"lock:a\", and does not "
                                + "exclude Redisson's \"a\". To use the same names as Redisson, call keyPrefix(\"\").");
            }
            String prefix = keyPrefix == null ? "lock:" : keyPrefix;
            // Only a root lies at a key that Redisson can name.
            UnaryOperator<LockRequest> adapt = besideRedisson
                    ? request -> request.key().isRoot() ? request.besideRedisson() : request
                    : UnaryOperator.identity();
            return Engine.start(
                    backend, new ClientSettings(prefix, defaultOptions, listeners, closeGrace, adapt, tracing));
        }
    }
}
