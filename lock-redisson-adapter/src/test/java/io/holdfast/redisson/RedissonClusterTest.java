package io.holdfast.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.transport.ClusterContract;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class RedissonClusterTest extends ClusterContract {
    private static final Duration SOON = Duration.ofSeconds(30);

    @Override
    protected RedisNode connect(Topology topology) {
        return OwnClients.nodes(topology).get(0).node();
    }

    @Override
    protected LockBackend backend(Topology topology) {
        return RedissonBackend.connect(topology);
    }

    @Test
    void releaseWakesWaitersThatListenOnShardChannels() {
        try (RedisServer node = RedisServer.startOneNodeCluster("cluster-announce-ip 127.0.0.1")) {
            Topology topology = Topology.cluster(node.uri());
            withClient(topology, client -> {
                try (LockClient holder = LockClient.create(backend(topology));
                        LockClient waiter = LockClient.create(RedissonBackend.using(client))) {
                    // Unless it is woken, a plain RLock sleeps for the lease that it saw.
                    LockOptions forAnHour = LockOptions.defaults().withLease(Lease.fixed(Duration.ofHours(1)));
                    LockHandle first =
                            holder.lock("job", forAnHour).acquireAsync(SOON).join();
                    CompletableFuture<LockHandle> second =
                            waiter.lock("job", forAnHour).acquireAsync(SOON);
                    awaitShardChannels(node, 1);
                    first.close();
                    assertThat(second.join().token()).isGreaterThan(first.token());
                    awaitShardChannels(node, 0);

                    long tries = node.commandCalls().get("pttl");
                    Future<Void> plain = client.getLock("lock:job").lockAsync(1, TimeUnit.MINUTES);
                    await().atMost(SOON).until(() -> node.commandCalls().get("pttl") >= tries + 2);
                    second.join().close();
                    assertThat(plain).succeedsWithin(SOON);
                }
            });
        }
    }

    @Override
    protected void withSuppliedClient(Topology topology, Consumer<RedisNode> test) {
        withClient(
                topology,
                client -> test.accept(SuppliedClients.nodes(List.of(client), topology.options())
                        .get(0)
                        .node()));
    }

    private static void awaitShardChannels(RedisServer node, int count) {
        await().atMost(SOON)
                .until(() -> node.callList("PUBSUB", "SHARDCHANNELS", "redisson_lock__channel:*")
                                .size()
                        == count);
    }

    private static void withClient(Topology topology, Consumer<RedissonClient> test) {
        RedisEndpoint seed = topology.endpoints().get(0);
        Config config = Rig.smallConfig();
        config.useClusterServers()
                .addNodeAddress("redis://" + seed.address())
                .setScanInterval(200)
                .setTimeout(1000)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
        RedissonClient client = Redisson.create(config);
        try {
            test.accept(client);
            assertThat(client.getAtomicLong("{b}own").incrementAndGet()).isOne();
        } finally {
            client.shutdown(0, 100, TimeUnit.MILLISECONDS);
        }
    }
}
