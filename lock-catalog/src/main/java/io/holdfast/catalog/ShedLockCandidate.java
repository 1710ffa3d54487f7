package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * ShedLock's {@code RedisLockProvider} on Spring Data Redis, with the lease as {@code lockAtMostFor}. Its manual keeps
 * {@code KeepAliveLockProvider} for special cases, so nothing renews the lease. ShedLock skips a job whose lock is
 * taken and never waits, so the waiting is the rig's own {@link PollingLock}.
 */
enum ShedLockCandidate implements Candidate {
    /** As its manual sets it up. */
    PLAIN,
    /** With the builder's {@code safeUpdate}, under which a release deletes only its own lock. */
    SAFE_UPDATE;

    private static final String ENVIRONMENT = "default";

    /** ShedLock has no default for {@code lockAtMostFor}. */
    private static final Duration LEASE = Duration.ofSeconds(30);

    @Override
    public String id() {
        return this == PLAIN ? "shedlock" : "shedlock-safe";
    }

    @Override
    public String guarantee() {
        return "ShedLock on Redis" + (this == PLAIN ? "" : " with safeUpdate")
                + ": one holder until lockAtMostFor, with no re-entry, renewal, token or replica acks."
                + " It never waits, so the rig tries again every 10 ms.";
    }

    @Override
    public boolean isReentrant() {
        return false;
    }

    @Override
    public boolean supports(Layout layout) {
        return layout != Layout.FIVE_MASTER;
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(Settings.USUAL_PREFIX + ENVIRONMENT + ":" + name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        List<String> changed = new ArrayList<>(NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT));
        if (this == SAFE_UPDATE) {
            changed.add("safeUpdate");
        }
        if (settings.layout() == Layout.CLUSTER) {
            changed.add(SpringConnections.REFRESH_SETTING);
        }
        return changed;
    }

    @Override
    public CandidateClient connect(Settings settings) {
        return new Client(settings, this == SAFE_UPDATE);
    }

    /** A separate class, so that listing the candidates loads no Spring class. */
    private static final class Client implements CandidateClient {
        private final LettuceConnectionFactory connections;
        private final LockProvider provider;
        private final Duration lease;

        Client(Settings settings, boolean safeUpdate) {
            connections = SpringConnections.advised(settings);
            provider = new RedisLockProvider.Builder(connections)
                    .keyPrefix(SpringConnections.bareKeyPrefix(settings))
                    .environment(ENVIRONMENT)
                    .safeUpdate(safeUpdate)
                    .build();
            lease = settings.leaseOr(LEASE);
        }

        @Override
        public CandidateLock lock(String name) {
            return new PollingLock(() -> tryOnce(name));
        }

        @Override
        public void close() {
            connections.destroy();
        }

        private Optional<Hold> tryOnce(String name) throws InterruptedException {
            try {
                return provider.lock(new LockConfiguration(ClockProvider.now(), name, lease, Duration.ZERO))
                        .map(granted -> new Held(granted, lease));
            } catch (RuntimeException failure) {
                throw AcquireFailures.failedToAcquire(failure);
            }
        }
    }

    /** ShedLock's release does not say whether the lock was still held. Only an extension does. */
    private static final class Held implements Hold {
        private final Duration lease;

        /** Each extension replaces it, and one that is refused leaves nothing to release. */
        private Optional<SimpleLock> lock;

        Held(SimpleLock lock, Duration lease) {
            this.lock = Optional.of(lock);
            this.lease = lease;
        }

        /** Without {@code safeUpdate}, an extension succeeds as long as anybody holds the lock. */
        @Override
        public boolean confirmHeld() {
            try {
                lock = lock.flatMap(held -> held.extend(lease, Duration.ZERO));
                return lock.isPresent();
            } catch (RuntimeException failure) {
                throw new UnavailableException(failure);
            }
        }

        @Override
        public Release release() {
            try {
                lock.ifPresent(SimpleLock::unlock);
                return lock.isPresent() ? Release.DONE : Release.LOSS_REPORTED;
            } catch (RuntimeException failure) {
                throw new UnavailableException(failure);
            }
        }
    }
}
