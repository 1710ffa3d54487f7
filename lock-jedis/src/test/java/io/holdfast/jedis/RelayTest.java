package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.Topology;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A release that also asks for the client's next waiter. That is one script, but two beside Redisson. */
class RelayTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closeReportsARemovalWhileAnotherCallOfTheClientWaits(boolean besideRedisson) throws Exception {
        Topology topology =
                Topology.single(server.uri()).withCommandTimeout(PATIENCE).withRecoveryGrace(Duration.ZERO);
        try (LockClient client = LockClient.builder(JedisBackend.connect(topology))
                .keyPrefix("")
                .besideRedisson(besideRedisson)
                .build()) {
            LockHandle held = client.lock("job").acquire(PATIENCE);
            // Otherwise the lock could pass on inside the client, with no request.
            held.extend(PATIENCE);
            CompletableFuture<LockHandle> next = client.lock("job").acquireAsync(PATIENCE);
            server.call("DEL", "job");

            assertThatExceptionOfType(LockLostException.class).isThrownBy(held::close);
            next.join().close();
        }
    }
}
