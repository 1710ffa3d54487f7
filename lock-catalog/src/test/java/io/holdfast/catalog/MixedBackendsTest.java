package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** All three backends and a plain {@code RLock} on one key. No other module has them all on its class path. */
@Execution(ExecutionMode.CONCURRENT)
class MixedBackendsTest {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final String NAME = "invoice:42";
    private static final int VISITS = 15;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final AtomicInteger inside = new AtomicInteger();
    private final List<Long> tokens = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SINGLE", "MASTER_REPLICA", "FIVE_MASTER"})
    void eachBackendShutsOutTheOthersAndTokensRiseAcrossThem(Layout layout) throws Exception {
        List<LockClient> clients = clientsOn(closeLater(Deployment.start(layout)));

        for (int turn = 0; turn < 2 * clients.size(); turn++) {
            LockClient holder = clients.get(turn % clients.size());
            try (LockHandle held = holder.lock(NAME).acquire(SOON)) {
                tokens.add(held.token());
                for (LockClient other : clients) {
                    if (other != holder) {
                        assertThat(other.lock(NAME).tryAcquire()).isEmpty();
                    }
                }
            }
        }
        contend(visitorsFrom(clients));

        assertThat(tokens).hasSize((2 + VISITS) * clients.size()).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void plainRedissonLockAndEveryBackendExcludeEachOther() throws Exception {
        Deployment redis = closeLater(Deployment.start(Layout.SINGLE));
        List<LockClient> clients = clientsOn(redis);
        RLock plain = plainClientOf(redis).getLock("lock:" + NAME);

        for (LockClient client : clients) {
            assertThat(plain.tryLock()).isTrue();
            assertThat(client.lock(NAME).tryAcquire()).isEmpty();
            plain.unlock();
            try (LockHandle held = client.lock(NAME).acquire(SOON)) {
                tokens.add(held.token());
                assertThat(plain.tryLock()).isFalse();
            }
        }
        List<Callable<Void>> visitors = new ArrayList<>(visitorsFrom(clients));
        visitors.add(() -> visitThrough(plain));
        contend(visitors);

        assertThat(tokens).hasSize((1 + VISITS) * clients.size()).isSorted().doesNotHaveDuplicates();
    }

    private List<Callable<Void>> visitorsFrom(List<LockClient> clients) {
        return clients.stream()
                .<Callable<Void>>map(client -> () -> visitThrough(client))
                .toList();
    }

    private Void visitThrough(LockClient client) throws InterruptedException {
        for (int visit = 0; visit < VISITS; visit++) {
            try (LockHandle held = client.lock(NAME).acquire(SOON)) {
                tokens.add(held.token());
                stayAlone();
            }
        }
        return null;
    }

    /** In short waits, since Jedis and Lettuce do not publish their releases on Redisson's channel. */
    private Void visitThrough(RLock plain) throws InterruptedException {
        int visits = 0;
        while (visits < VISITS) {
            if (plain.tryLock(20, TimeUnit.MILLISECONDS)) {
                try {
                    stayAlone();
                    visits++;
                } finally {
                    plain.unlock();
                }
            }
        }
        return null;
    }

    private void stayAlone() throws InterruptedException {
        assertThat(inside.incrementAndGet()).as("holders at once").isOne();
        TimeUnit.MILLISECONDS.sleep(2);
        inside.decrementAndGet();
    }

    private void contend(List<Callable<Void>> visitors) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdownNow);
        for (Future<Void> visitor : threads.invokeAll(visitors, 2 * SOON.toSeconds(), TimeUnit.SECONDS)) {
            visitor.get();
        }
    }

    private List<LockClient> clientsOn(Deployment redis) {
        Topology topology = redis.topology().withCommandTimeout(SOON);
        return List.of(
                closeLater(LockClient.create(JedisBackend.connect(topology))),
                closeLater(LockClient.create(LettuceBackend.connect(topology))),
                closeLater(LockClient.create(RedissonBackend.connect(topology))));
    }

    private RedissonClient plainClientOf(Deployment redis) {
        Config config = new Config().setNettyThreads(2);
        config.useSingleServer().setAddress(redis.master().uri()).setConnectionMinimumIdleSize(1);
        RedissonClient client = Redisson.create(config);
        closeLater(() -> client.shutdown(0, 100, TimeUnit.MILLISECONDS));
        return client;
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }
}
