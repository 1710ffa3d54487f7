package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.holdfast.Lease;
import io.holdfast.LockListener;
import io.holdfast.Topology;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.TicketListener;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A shard channel's connection. No engine runs here, so no poll makes up for a message. */
class ShardChannelsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @AutoClose
    private final RedisServer server = RedisServer.startOneNodeCluster();

    @AutoClose
    private final LockBackend backend = JedisBackend.connect(
            Topology.cluster(server.uri()).withCommandTimeout(PATIENCE).withRecoveryGrace(Duration.ofMillis(10)));

    @BeforeEach
    void holdTheLock() {
        backend.prepare("lock:", new LockListener() {}).join();
        server.call("HSET", "lock:job", "rival", "1");
    }

    @Test
    void aBreakInItAloneHasEveryWaiterAskAgain() {
        assumeTrue(hasShardChannels());
        await().atMost(PATIENCE).until(() -> {
            queued();
            return subscribers(" ssub=1 ").size() == 1;
        });
        Waiter waiter = queued();

        server.call("CLIENT", "KILL", "ID", subscribers(" ssub=1 ").get(0).split("[= ]", 3)[1]);

        await().atMost(PATIENCE).until(() -> waiter.woken);
    }

    @Test
    void itIsClosedWhereShardChannelsAreRefused() {
        if (hasShardChannels()) {
            server.call("ACL", "SETUSER", "default", "-ssubscribe");
        }

        await().atMost(PATIENCE).until(() -> {
            queued();
            Map<String, Long> calls = server.commandCalls();
            return calls.getOrDefault("subscribe", 0L) == 2 && subscribers("").size() == 1;
        });
    }

    private boolean hasShardChannels() {
        return server.callList("COMMAND", "INFO", "spublish").get(0) != null;
    }

    private List<String> subscribers(String having) {
        return String.valueOf(server.call("CLIENT", "LIST", "TYPE", "pubsub"))
                .lines()
                .filter(line -> line.contains(having))
                .toList();
    }

    private Waiter queued() {
        Waiter waiter = new Waiter();
        LockRequest request = LockRequest.exclusive(new LockKey("lock:", "job"), Lease.renewing(PATIENCE));
        assertThat(backend.begin(request, waiter)
                        .attempt(new Ask(1, PATIENCE, CallMode.NON_BLOCKING))
                        .join())
                .isInstanceOf(Attempt.Busy.class);
        return waiter;
    }

    private static final class Waiter implements TicketListener {
        volatile boolean woken;

        @Override
        public void handedOver(int askNumber, Attempt.Granted grant) {}

        @Override
        public void wake(Duration delay) {
            if (delay.isZero()) {
                woken = true;
            }
        }
    }
}
