package io.holdfast.micrometer;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** One server for a class of tests, and a key prefix for each test. */
abstract class OnRedis {
    static final Duration SOON = Duration.ofSeconds(30);

    static RedisServer redis;

    private final String prefix = UUID.randomUUID() + ":";
    private final List<LockClient> clients = new ArrayList<>();

    @BeforeAll
    static void startServer() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stopServer() {
        redis.close();
    }

    @AfterEach
    void closeClients() {
        clients.forEach(LockClient::close);
    }

    LockClient connect() {
        // Each test has a new prefix, whose grace its first client would wait out.
        return connect(Topology.single(redis.uri()).withCommandTimeout(SOON).withRecoveryGrace(Duration.ZERO));
    }

    LockClient connect(Topology topology) {
        return connect(topology, UnaryOperator.identity());
    }

    LockClient connect(Topology topology, UnaryOperator<LockClient.Builder> settings) {
        LockClient client = settings.apply(LockClient.builder(JedisBackend.connect(topology)))
                .keyPrefix(prefix)
                .closeGrace(Duration.ZERO)
                .build();
        clients.add(client);
        return client;
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(SOON)
                .untilAsserted(assertion);
    }
}
