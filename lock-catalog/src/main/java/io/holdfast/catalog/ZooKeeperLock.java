package io.holdfast.catalog;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.StandardLockInternalsDriver;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * One {@code InterProcessMutex}. The token is the id of the transaction that created the holder's node: nodes get the
 * lock in that order, and the reply to the create carries it. The sequence number would restart with the parent node.
 */
final class ZooKeeperLock implements CandidateLock {
    private final ConnectionWatch connection;
    private final InterProcessMutex mutex;
    private final ThreadLocal<Long> tokens = new ThreadLocal<>();

    @SuppressWarnings("ThreadLocalUsage") // A hold belongs to one thread of one lock, as in the mutex itself.
    private final ThreadLocal<ConnectionWatch.ConnectedPeriod> periods = new ThreadLocal<>();

    ZooKeeperLock(CuratorFramework curator, ConnectionWatch connection, String path) {
        this.connection = connection;
        this.mutex = new InterProcessMutex(curator, path, new TokenDriver());
    }

    @Override
    public Hold acquire() throws InterruptedException {
        boolean reentry = mutex.isOwnedByCurrentThread();
        try {
            mutex.acquire();
        } catch (Exception failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
        return hold(reentry);
    }

    @Override
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        boolean reentry = mutex.isOwnedByCurrentThread();
        try {
            return mutex.acquire(wait.toMillis(), TimeUnit.MILLISECONDS)
                    ? Optional.of(hold(reentry))
                    : Optional.empty();
        } catch (Exception failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
    }

    private Hold hold(boolean reentry) {
        if (!reentry) {
            periods.set(connection.period());
        }
        return new Held(tokens.get(), periods.get());
    }

    /** Creates the node as Curator's own driver does, and keeps its transaction id. */
    private final class TokenDriver extends StandardLockInternalsDriver {
        @Override
        public String createsTheLock(CuratorFramework client, String path, byte @Nullable [] data) throws Exception {
            Stat stat = new Stat();
            String node = client.create()
                    .storingStatIn(stat)
                    .creatingParentContainersIfNeeded()
                    .withProtection()
                    .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                    .forPath(path);
            // After a lost reply, Curator finds the node again by its name alone.
            if (stat.getCzxid() == 0) {
                client.getData().storingStatIn(stat).forPath(node);
            }
            tokens.set(stat.getCzxid());
            return node;
        }
    }

    private final class Held implements Hold {
        private final long token;
        private final ConnectionWatch.ConnectedPeriod period;
        private final List<Runnable> callbacks = new CopyOnWriteArrayList<>();

        Held(long token, ConnectionWatch.ConnectedPeriod period) {
            this.token = token;
            this.period = period;
        }

        @Override
        public OptionalLong token() {
            return OptionalLong.of(token);
        }

        @Override
        public boolean believesHeld() {
            return !period.isOver();
        }

        @Override
        public boolean onLost(Runnable callback) {
            callbacks.add(callback);
            period.onEnd(callback);
            return true;
        }

        @Override
        public Release release() {
            period.forget(callbacks);
            boolean lost = period.isOver();
            try {
                mutex.release();
            } catch (Exception failure) {
                if (failure instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                if (!lost) {
                    throw new UnavailableException(failure);
                }
            }
            return lost ? Release.LOSS_REPORTED : Release.DONE;
        }
    }
}
