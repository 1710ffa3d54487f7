package io.holdfast.chaos.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockPath;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A free path of the greatest depth costs one round trip. */
@Isolated("A path whose answers take over a second waits for a second round trip.")
@Tag("full")
class DistantPathTest {
    private static final String ROOT = "distant";
    private static final int LEVELS = 16;
    private static final LockPath PATH =
            LockPath.of(Collections.nCopies(LEVELS, ROOT).toArray(String[]::new));
    private static final Duration SOON = Duration.ofSeconds(10);

    @ParameterizedTest
    @CsvSource({"JEDIS, SINGLE", "LETTUCE, SINGLE", "LETTUCE, CLUSTER", "JEDIS, FIVE_MASTER"})
    void itIsGrantedByTheRepliesToItsFirstRequests(Carrier carrier, Layout layout) throws Exception {
        try (Deployment redis = Deployment.start(layout);
                Route route = redis.route();
                LockClient locks =
                        LockClient.create(carrier.backend(route.topology().withRecoveryGrace(Duration.ZERO)))) {
            // The servers learn the scripts.
            locks.lock(PATH).acquire(SOON).close();
            // In its first seconds a Redlock master draws tokens from its own clock, and any lock takes a second round.
            await().atMost(SOON)
                    .until(() -> layout != Layout.FIVE_MASTER
                            || redis.masters().stream()
                                    .allMatch(master ->
                                            Long.parseLong(master.info("server").get("uptime_in_seconds")) > 3));
            List<FaultProxy> proxies =
                    redis.mastersOf("lock:" + ROOT).stream().map(route::proxy).toList();

            for (Duration wait : List.of(Duration.ZERO, SOON)) {
                awaitNothingHeld(redis);
                takeInOneRoundTrip(locks, proxies, wait);
            }

            route.delay(Duration.ofMillis(100));
            locks.lock(PATH).tryAcquire().orElseThrow().close();
        }
    }

    private static void takeInOneRoundTrip(LockClient locks, List<FaultProxy> proxies, Duration wait) {
        AtomicInteger requests = new AtomicInteger();
        proxies.forEach(proxy -> proxy.onRequest(request -> requests.addAndGet(request.contains(ROOT) ? 1 : 0)));
        List<Trap> replies = proxies.stream()
                .map(proxy -> proxy.holdReply(request -> request.contains(ROOT)))
                .toList();

        CompletableFuture<LockHandle> asked = locks.lock(PATH).acquireAsync(wait);

        await().atMost(SOON)
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() ->
                        assertThat(requests).as("requests before any reply").hasValue(LEVELS * proxies.size()));
        replies.forEach(Trap::awaitSprung);
        List<Trap> secondTrip = proxies.stream()
                .map(proxy -> proxy.holdRequest(request -> request.contains(ROOT)))
                .toList();
        replies.forEach(Trap::release);
        LockHandle held = asked.join();
        assertThat(held.remaining())
                .as("the lease, since no extension got through")
                .isLessThan(SOON);
        secondTrip.forEach(Trap::awaitSprung);
        secondTrip.forEach(Trap::release);

        await().atMost(SOON).untilAsserted(() -> {
            assertThat(held.remaining()).isGreaterThan(SOON);
            assertThat(locks.inspect(ROOT)).map(LockInfo::token).contains(held.token());
        });
        held.close();
    }

    /** Under Redlock a release returns before the last masters have answered. */
    private static void awaitNothingHeld(Deployment redis) {
        await().atMost(SOON)
                .until(() -> redis.masters().stream()
                        .allMatch(master -> master.callList("KEYS", "*" + ROOT).isEmpty()));
    }
}
