package io.holdfast.lettuce;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.internal.transport.SuppliedClientContract;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import io.lettuce.core.masterreplica.StatefulRedisMasterReplicaConnection;
import java.util.List;

class LettuceSuppliedClientTest extends SuppliedClientContract {
    @Override
    protected Application application(Topology topology) {
        if (topology.kind() == Topology.Kind.SINGLE) {
            RedisEndpoint server = topology.endpoints().get(0);
            RedisURI uri = RedisURI.create(server.host(), server.port());
            RedisClient client = RedisClient.create(uri);
            return new OnLettuce(client, uri, client.connect());
        }
        RedisURI.Builder sentinels =
                RedisURI.builder().withSentinelMasterId(topology.masterName().orElseThrow());
        topology.endpoints().forEach(sentinel -> sentinels.withSentinel(sentinel.host(), sentinel.port()));
        RedisURI uri = sentinels.build();
        RedisClient client = RedisClient.create(uri);
        StatefulRedisMasterReplicaConnection<String, String> own = MasterReplica.connect(client, StringCodec.UTF8, uri);
        own.setReadFrom(ReadFrom.REPLICA_PREFERRED);
        return new OnLettuce(client, uri, own);
    }

    private record OnLettuce(RedisClient client, RedisURI uri, StatefulRedisConnection<String, String> own)
            implements Application {
        @Override
        public LockBackend backend(BackendOptions options) {
            return LettuceBackend.using(client, options);
        }

        @Override
        public String get(String key) {
            return own.sync().get(key);
        }

        @Override
        public Object settings() {
            return List.of(client.getOptions(), uri.toURI(), uri.getTimeout(), own.getTimeout());
        }

        @Override
        public void close() {
            client.close();
        }
    }
}
