package io.holdfast.lettuce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.BackendOptions;
import io.holdfast.LockClient;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class LettuceBackendTest {
    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final RedisClient client = RedisClient.create(server.uri());

    @Test
    void clientThatHadNotYetConnectedIsLeftAsItWas() throws InterruptedException {
        ClientOptions options = client.getOptions();

        assertThat(copiesOfAHeldLock(LettuceBackend.using(client), List.of(server)))
                .isOne();

        assertThat(client.getOptions()).isSameAs(options);
        assertThat(client.connect().sync().ping()).isEqualTo("PONG");
    }

    @Test
    void applicationsOwnConnectionOutlivesTheBackend() throws InterruptedException {
        var own = client.connect();

        assertThat(copiesOfAHeldLock(LettuceBackend.using(client), List.of(server)))
                .isOne();

        assertThat(own.sync().ping()).isEqualTo("PONG");
    }

    @Test
    void clientWithoutAUriNeedsOneGiven() throws InterruptedException {
        try (RedisClient blank = RedisClient.create()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> LettuceBackend.using(blank))
                    .withMessageContaining("using(client, uri)");
            assertThat(copiesOfAHeldLock(LettuceBackend.using(blank, RedisURI.create(server.uri())), List.of(server)))
                    .isOne();
        }
    }

    @Test
    void clientsOfSeveralMastersMakeARedlock() throws InterruptedException {
        try (RedisServer second = RedisServer.start();
                RedisServer third = RedisServer.start();
                RedisClient toSecond = RedisClient.create(second.uri());
                RedisClient toThird = RedisClient.create(third.uri())) {
            LockBackend redlock = LettuceBackend.using(List.of(client, toSecond, toThird), BackendOptions.defaults());

            assertThat(copiesOfAHeldLock(redlock, List.of(server, second, third)))
                    .isGreaterThanOrEqualTo(2);
        }
    }

    private static long copiesOfAHeldLock(LockBackend backend, List<RedisServer> servers) throws InterruptedException {
        try (LockClient locks = LockClient.create(backend);
                var held = locks.lock("job").acquire(Duration.ofSeconds(30))) {
            held.ensureHeld();
            return servers.stream()
                    .mapToLong(each -> each.callLong("EXISTS", "lock:job"))
                    .sum();
        }
    }
}
