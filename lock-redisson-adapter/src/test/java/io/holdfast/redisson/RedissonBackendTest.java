package io.holdfast.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.BackendOptions;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.NameMapper;
import org.redisson.config.ReadMode;

class RedissonBackendTest extends Rig {
    private static final String NAME = "invoice:42";
    private static final String KEY = "lock:" + NAME;
    private static final BackendOptions PATIENT = BackendOptions.defaults().withCommandTimeout(Duration.ofSeconds(10));

    @Test
    void adapterAndPlainLockOnOneClientExcludeAndWakeEachOther() throws Exception {
        RedissonClient client = application(server.uri(), config -> {});
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(client, PATIENT)));
        RLock plain = client.getLock(KEY);

        plain.lock(5, TimeUnit.MINUTES);
        assertThat(locks.lock(NAME).tryAcquire()).isEmpty();
        CompletableFuture<LockHandle> ours = locks.lock(NAME).acquireAsync(LONG);
        plain.unlock();
        LockHandle held = result(ours);

        assertThat(plain.tryLock()).isFalse();
        held.extend(Duration.ofMinutes(5));
        soon().until(() -> server.callList("PUBSUB", "CHANNELS", "redisson*").isEmpty());
        CompletableFuture<Void> theirs = plain.lockAsync(1).toCompletableFuture();
        soon().until(() -> !server.callList("PUBSUB", "CHANNELS", "redisson*").isEmpty());
        assertThat(theirs).isNotDone();
        held.close();
        result(theirs);

        locks.close();
        assertThat(plain.isHeldByThread(1)).isTrue();
    }

    @Test
    void clientThatPrefersReplicasLocksOnTheMasterThroughAFailover() throws Exception {
        Deployment deployment = closeLater(Deployment.start(Layout.MASTER_REPLICA));
        Config config = smallConfig();
        config.useSentinelServers()
                .setMasterName(Deployment.MASTER_NAME)
                .addSentinelAddress(deployment.uris().toArray(String[]::new))
                .setReadMode(ReadMode.SLAVE)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(application(config))));

        useOn(deployment.master(), locks, "before");
        assertThat(deployment.replicas())
                .noneMatch(replica -> replica.commandCalls().containsKey("evalsha"));
        RedisServer promoted = deployment.manualFailover();

        soon().ignoreExceptions().untilAsserted(() -> useOn(promoted, locks, "after-" + System.nanoTime()));
    }

    @Test
    void redlockOnSuppliedClientsTakesTheKeyOnAMajority() throws Exception {
        List<RedisServer> masters = List.of(server, closeLater(RedisServer.start()), closeLater(RedisServer.start()));
        List<RedissonClient> clients = masters.stream()
                .map(master -> application(master.uri(), config -> config.setLazyInitialization(true)))
                .toList();
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(clients, PATIENT)));

        try (LockHandle held = locks.lock(NAME).acquire(LONG)) {
            assertThat(held.isHeld()).isTrue();
            assertThat(masters.stream().filter(master -> master.callLong("EXISTS", KEY) == 1))
                    .hasSizeGreaterThan(1);
        }
        soon().until(() -> masters.stream().allMatch(master -> master.callLong("EXISTS", KEY) == 0));
    }

    @Test
    void clientsThatCannotWorkAreRefusedWithTheReason() {
        RedissonClient plain = application(server.uri(), config -> {});
        RedissonClient mapping = application(
                server.uri(),
                config -> config.setNameMapper(new NameMapper() {
                    @Override
                    public String map(String name) {
                        return "app:" + name;
                    }

                    @Override
                    public String unmap(String name) {
                        return name.substring("app:".length());
                    }
                }));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(mapping))
                .withMessageContaining("NameMapper");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(List.of(plain, plain, plain), PATIENT))
                .withMessageContaining("twice");
        plain.shutdown(0, 100, TimeUnit.MILLISECONDS);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(plain))
                .withMessageContaining("shut down");
    }

    private static void useOn(RedisServer master, LockClient locks, String name) throws InterruptedException {
        try (LockHandle held = locks.lock(name).acquire(BRIEF.multipliedBy(2))) {
            assertThat(locks.inspect(name)).map(LockInfo::token).contains(held.token());
            long waits = master.commandCalls().getOrDefault("wait", 0L);
            held.extend(Duration.ofMinutes(5));
            assertThat(master.callLong("PTTL", "lock:" + name)).isGreaterThan(LONG.toMillis() * 2);
            assertThat(master.commandCalls().get("wait"))
                    .as("WAITs, with the default of one ack")
                    .isGreaterThan(waits);
        }
        assertThat(master.callLong("EXISTS", "lock:" + name)).isZero();
    }
}
