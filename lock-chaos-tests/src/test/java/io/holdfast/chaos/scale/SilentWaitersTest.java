package io.holdfast.chaos.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockPath;
import io.holdfast.Topology;
import io.holdfast.chaos.load.WaiterKind;
import io.holdfast.chaos.rig.ChildJvm;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A process is killed or frozen while its clients have waiters of every kind in one queue. {@code -Dscale.waiters} sets their
 * number.
 */
@Isolated("It measures a delay.")
@Tag("full")
class SilentWaitersTest {
    private static final String NAME = "name";
    private static final int CLIENTS = 6;
    private static final int WAITERS = Integer.getInteger("scale.waiters", 3_000);

    /** One client awaits so many other names that it polls rarely. Only the roll call finds out in time that it is gone. */
    private static final int OTHER_NAMES = 3_000;

    private static final Duration PATIENCE = Duration.ofSeconds(100);

    /** The promised 3 s, and one more for a busy machine. A delay for each client would be several times as long. */
    private static final Duration ONE_DELAY = Duration.ofSeconds(4);

    @ParameterizedTest
    @CsvSource({"SINGLE, FAIR, killed", "SINGLE, FAIR, frozen", "FIVE_MASTER, PLAIN, frozen"})
    void togetherTheyDelayALiveWaiterOnlyOnce(Layout layout, WaiterKind kind, String fate) throws Exception {
        int eachClient = WAITERS / CLIENTS / (layout == Layout.FIVE_MASTER ? 3 : 1);
        try (Deployment redis = Deployment.start(layout);
                LockClient holding = Carrier.JEDIS.connect(topology(redis.uris()));
                LockClient client = Carrier.JEDIS.connect(topology(redis.uris()))) {
            LockHandle held = holding.lock(NAME).acquire(PATIENCE);
            List<CompletableFuture<LockHandle>> others = awaitOtherNames(holding);
            others.forEach(CompletableFuture::join);
            List<String> arguments = Stream.concat(Stream.of(kind.name(), "" + eachClient), redis.uris().stream())
                    .toList();
            try (ChildJvm child = ChildJvm.start(Doomed.class, List.of("-Xmx768m"), arguments, line -> {})) {
                // A client's plain waiters share one place.
                int places = CLIENTS * (kind == WaiterKind.FAIR ? eachClient : eachClient - (eachClient + 2) / 3 + 1);
                awaitWaiters(client, places);
                CompletableFuture<LockHandle> live = kind.awaited(client, NAME).acquireAsync(PATIENCE);
                awaitWaiters(client, places + 1);
                if (fate.equals("killed")) {
                    child.kill();
                } else {
                    child.pause();
                }

                held.close();

                assertThat(live).succeedsWithin(ONE_DELAY).matches(next -> next.token() > held.token());
                live.join().close();
            }
            others.stream().map(other -> other.join().closeAsync()).toList().forEach(CompletableFuture::join);
        }
    }

    private static List<CompletableFuture<LockHandle>> awaitOtherNames(LockClient client) {
        return IntStream.range(0, OTHER_NAMES)
                .mapToObj(index -> client.lock("other:" + index).acquireAsync(PATIENCE))
                .toList();
    }

    private static void awaitWaiters(LockClient client, int count) {
        await().atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThat(client.inspect(NAME).orElseThrow().waiters()).isEqualTo(count));
    }

    private static Topology topology(List<String> uris) {
        Topology topology =
                uris.size() == 1 ? Topology.single(uris.get(0)) : Topology.redlock(uris.toArray(String[]::new));
        return topology.withRecoveryGrace(Duration.ZERO);
    }

    /** A third of each client's calls are of the given kind, a third read, and a third want a path below. */
    static final class Doomed {
        public static void main(String[] arguments) {
            WaiterKind kind = WaiterKind.valueOf(arguments[0]);
            List<LockClient> clients = Stream.generate(() ->
                            Carrier.JEDIS.connect(topology(List.of(arguments).subList(2, arguments.length))))
                    .limit(CLIENTS)
                    .toList();
            awaitOtherNames(clients.get(0));
            for (int call = 0; call < Integer.parseInt(arguments[1]); call++) {
                for (LockClient client : clients) {
                    List.of(
                                    kind.awaited(client, NAME),
                                    WaiterKind.SHARED.awaited(client, NAME),
                                    client.lock(LockPath.of(NAME, "child:" + call)))
                            .get(call % 3)
                            .acquireAsync(PATIENCE);
                }
            }
            ChildJvm.obey(order -> {});
        }
    }
}
