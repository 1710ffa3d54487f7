package io.holdfast.lettuce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.transport.ClusterContract;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LettuceClusterTest extends ClusterContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return LettuceNodes.of(topology).get(0);
    }

    @Override
    protected LockBackend backend(Topology topology) {
        return LettuceBackend.connect(topology);
    }

    @Test
    void suppliedClientLendsItsLoginAndMustNameDatabaseZero() throws InterruptedException {
        try (RedisServer node = RedisServer.startOneNodeCluster("requirepass secret");
                RedisClusterClient client = RedisClusterClient.create(node.uri("default", "secret"));
                RedisClusterClient onAnother = RedisClusterClient.create(RedisURI.create(node.uri() + "/2"));
                LockClient locks = LockClient.create(LettuceBackend.using(client));
                LockHandle held = locks.lock("job").acquire(Duration.ofSeconds(30))) {
            assertThat(node.callLong("EXISTS", "lock:" + held.name())).isOne();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> LettuceBackend.using(onAnother))
                    .withMessageContaining("only database 0");
        }
    }

    @Override
    protected void withSuppliedClient(Topology topology, Consumer<RedisNode> test) {
        RedisEndpoint seed = topology.endpoints().get(0);
        try (RedisClusterClient client = RedisClusterClient.create(RedisURI.create(seed.host(), seed.port()));
                var own = client.connect()) {
            assertThat(own.sync().incr("{b}own")).isOne();
            test.accept(LettuceNodes.of(client, topology.options()));
            assertThat(own.sync().incr("{b}own")).isEqualTo(2);
        }
    }
}
