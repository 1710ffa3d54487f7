package io.holdfast.catalog;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.Topology;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.LockKind;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Holdfast on one of its backends. */
record HoldfastCandidate(String id, String library, Function<Topology, LockBackend> backend, Form form)
        implements Candidate {
    private static final Duration NO_LIMIT = Duration.ofDays(30);

    enum Form {
        USUAL,
        FAIR,
        ON_REDISSON
    }

    @Override
    public String guarantee() {
        return "Holdfast on " + library + ": reentrant, renewed, with fencing tokens, a loss signal and replica acks."
                + (form == Form.FAIR ? " In strict order of arrival, with no passing inside the JVM." : "");
    }

    @Override
    public Set<Feature> features() {
        return form == Form.FAIR ? EnumSet.allOf(Feature.class) : EnumSet.complementOf(EnumSet.of(Feature.FAIR));
    }

    @Override
    public Origin origin() {
        return Origin.HOLDFAST;
    }

    @Override
    public boolean supports(Layout layout) {
        return form != Form.FAIR || layout != Layout.FIVE_MASTER;
    }

    @Override
    public Optional<String> lacks(LockKind kind, Layout layout) {
        if (form != Form.ON_REDISSON || (kind != LockKind.READ_WRITE && kind != LockKind.HIERARCHY)) {
            return Optional.empty();
        }
        return Optional.of(
                kind == LockKind.HIERARCHY
                        ? "The adapter refuses it: Redisson has no hierarchical lock."
                        : "The adapter refuses it: Redisson's read-write lock lets readers starve a waiting writer.");
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(Settings.USUAL_PREFIX + name);
    }

    @Override
    public CandidateClient connect(Settings settings) {
        Duration length = settings.leaseOr(LockOptions.defaults().lease().duration());
        LockOptions options = LockOptions.defaults()
                .withLease(settings.fixedLease() ? Lease.fixed(length) : Lease.renewing(length))
                .withFair(form == Form.FAIR);
        try {
            return new Client(LockClient.builder(backend.apply(RedisSettings.topologyOf(settings)))
                    .keyPrefix(settings.keyPrefix())
                    .defaultOptions(options)
                    .build());
        } catch (LockException failure) {
            throw new UnavailableException(failure);
        }
    }

    private record Client(LockClient locks) implements CandidateClient {
        @Override
        public CandidateLock lock(String name) {
            return new NamedLock(locks.lock(name));
        }

        @Override
        public ReadWrite readWriteLock(String name) {
            DistributedReadWriteLock lock = locks.readWriteLock(name);
            return new ReadWrite(new NamedLock(lock.read()), new NamedLock(lock.write()));
        }

        @Override
        public CandidateLock pathLock(List<String> segments) {
            return new NamedLock(locks.lock(LockPath.of(segments.toArray(String[]::new))));
        }

        @Override
        public void close() {
            locks.close();
        }
    }

    private record NamedLock(DistributedLock lock) implements CandidateLock {
        @Override
        public Hold acquire() throws InterruptedException {
            try {
                return new Held(lock.acquire(NO_LIMIT));
            } catch (LockException failure) {
                throw new UnavailableException(failure);
            }
        }

        @Override
        public CompletableFuture<Hold> acquireAsync() {
            return lock.acquireAsync(NO_LIMIT).thenApply(Held::new);
        }

        @Override
        public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
            try {
                return lock.tryAcquire(wait).map(Held::new);
            } catch (LockException failure) {
                throw new UnavailableException(failure);
            }
        }
    }

    private record Held(LockHandle handle) implements Hold {
        @Override
        public OptionalLong token() {
            return OptionalLong.of(handle.token());
        }

        @Override
        public boolean believesHeld() {
            return handle.isHeld();
        }

        @Override
        public boolean onLost(Runnable callback) {
            handle.onLost(cause -> callback.run());
            return true;
        }

        @Override
        public Release release() {
            try {
                handle.close();
                return Release.DONE;
            } catch (LockLostException lost) {
                return Release.LOSS_REPORTED;
            } catch (LockException failure) {
                throw new UnavailableException(failure);
            }
        }
    }
}
