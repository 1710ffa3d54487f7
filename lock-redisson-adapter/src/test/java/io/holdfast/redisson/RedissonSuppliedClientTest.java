package io.holdfast.redisson;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.internal.transport.SuppliedClientContract;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

class RedissonSuppliedClientTest extends SuppliedClientContract {
    @Override
    protected Application application(Topology topology) {
        String[] addresses = topology.endpoints().stream()
                .map(endpoint -> "redis://" + endpoint.address())
                .toArray(String[]::new);
        Config config = Rig.smallConfig();
        if (topology.kind() == Topology.Kind.SINGLE) {
            config.useSingleServer()
                    .setAddress(addresses[0])
                    .setConnectionPoolSize(8)
                    .setConnectionMinimumIdleSize(1);
        } else {
            config.useSentinelServers()
                    .setMasterName(topology.masterName().orElseThrow())
                    .addSentinelAddress(addresses)
                    .setReadMode(ReadMode.SLAVE)
                    .setMasterConnectionPoolSize(8)
                    .setMasterConnectionMinimumIdleSize(1)
                    .setSlaveConnectionMinimumIdleSize(1);
        }
        return new OnRedisson(Redisson.create(config));
    }

    private record OnRedisson(RedissonClient client) implements Application {
        @Override
        public LockBackend backend(BackendOptions options) {
            return RedissonBackend.using(client, options);
        }

        @Override
        public String get(String key) {
            return client.<String>getBucket(key).get();
        }

        @Override
        public Object settings() throws IOException {
            return client.getConfig().toYAML();
        }

        @Override
        public void close() {
            client.shutdown(0, 100, TimeUnit.MILLISECONDS);
        }
    }
}
