package io.holdfast.chaos.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Where a dozer fares worse than the docs say. No engine runs here, so nothing is asked but what a test asks. */
class DozingFaultsTest {
    private static final Duration LONG = Duration.ofMinutes(10);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration KEEP_ALIVE = Duration.ofMillis(666);

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final LockBackend crowded = connect(server.uri());

    @AutoClose
    private final LockBackend other = connect(server.uri());

    private final Caller holder = new Caller(other, plain("job"));

    @Test
    void aDozerWhoseWakeUpsAreLostStillGetsATurn() {
        server.call("ACL", "SETUSER", "mute", "on", ">secret", "~*", "+@all", "resetchannels");
        gather(2_000);
        try (LockBackend mute = connect(server.uri("mute", "secret"))) {
            Caller current = new Caller(mute, plain("job"));
            current.take();
            Caller dozer = new Caller(crowded, plain("job"));
            dozer.ask();
            boolean served = false;
            for (int turn = 0; turn < 20 && !served; turn++) {
                dozer.ask();
                Caller later = new Caller(mute, plain("job"));
                later.ask();
                current.release();
                served = dozer.ask() instanceof Attempt.Granted;
                current = later;
            }

            assertThat(served).as("served within 20 turns of later arrivals").isTrue();
        }
    }

    @Test
    void aDozerThatFindsTheLeaseOverKeepsThePlaceItTakes() {
        dozerBehindANewHolder().ask();

        assertThat(ranks()).singleElement().isNotEqualTo("-1");
    }

    @Test
    void aDozerThatIsGivenAPlaceAsksBeforeItLapses() {
        Duration lease = Duration.ofMillis(300);
        gather(20_000);
        Caller dozer = askedTwice(plain("job").withLease(Lease.renewing(lease)));
        new Caller(other, plain("job")).ask();
        server.call("DEL", "lock:job");

        Duration period = dozer.period();

        assertThat(ranks()).singleElement().isNotEqualTo("-1");
        assertThat(period).isLessThan(lease);
    }

    @Test
    void nobodyDozesOnceItsChannelIsTakenAway() {
        gather(2_000);
        holder.take();
        server.call("ACL", "SETUSER", "default", "resetchannels");
        await().atMost(PATIENCE).until(() -> !server.callList("ACL", "LOG").isEmpty());

        assertThat(askedTwice(plain("job")).period()).isEqualTo(KEEP_ALIVE);
    }

    private Caller dozerBehindANewHolder() {
        gather(2_000);
        Caller dozer = askedTwice(plain("job"));
        Caller later = new Caller(other, plain("job"));
        later.ask();
        server.call("DEL", "lock:job");
        assertThat(dozer.ask()).isInstanceOf(Attempt.Busy.class);
        later.take();
        return dozer;
    }

    private Caller askedTwice(LockRequest request) {
        holder.take();
        Caller waiter = new Caller(crowded, request);
        waiter.ask();
        waiter.ask();
        return waiter;
    }

    /** So many wait for another name, and their client has subscribed. */
    private List<Caller> gather(int count) {
        new Caller(other, plain("crowded")).take();
        // Tickets hear of the subscription one by one, so it is awaited while there is only one.
        Caller first = new Caller(crowded, plain("crowded"));
        first.ask();
        await().atMost(PATIENCE).until(first.woken::isDone);
        first.release();
        return waitFor("crowded", crowded, count);
    }

    private static List<Caller> waitFor(String name, LockBackend backend, int count) {
        List<Caller> crowd = IntStream.range(0, count)
                .mapToObj(index -> new Caller(backend, plain(name)))
                .toList();
        CompletableFuture.allOf(crowd.stream().map(Caller::askAsync).toArray(CompletableFuture[]::new))
                .join();
        return crowd;
    }

    private List<Object> ranks() {
        List<?> scored = server.callList("ZRANGE", helper("q"), 0, -1, "WITHSCORES");
        return IntStream.range(0, scored.size() / 2)
                .<Object>mapToObj(index -> scored.get(2 * index + 1))
                .toList();
    }

    private Object helper(String kind) {
        return ((List<?>) server.callBytes("KEYS", "*}" + kind + ":job")).get(0);
    }

    private static LockBackend connect(String uri) {
        return JedisBackend.connect(Topology.single(uri).withCommandTimeout(PATIENCE));
    }

    private static LockRequest plain(String name) {
        return LockRequest.exclusive(new LockKey("lock:", name), Lease.renewing(LONG));
    }

    private static final class Caller implements TicketListener {
        final CompletableFuture<Duration> woken = new CompletableFuture<>();
        private final Ticket ticket;
        private int asks;

        Caller(LockBackend backend, LockRequest request) {
            ticket = backend.begin(request, this);
        }

        CompletableFuture<Attempt> askAsync() {
            return ticket.attempt(new Ask(++asks, LONG, CallMode.NON_BLOCKING));
        }

        Attempt ask() {
            return askAsync().join();
        }

        void take() {
            assertThat(ask()).isInstanceOf(Attempt.Granted.class);
        }

        /** Asks, and tells when it should ask next. */
        Duration period() {
            return ((Attempt.Busy) ask()).retryAfter();
        }

        void release() {
            ticket.release(CallMode.NON_BLOCKING).join();
        }

        @Override
        public void handedOver(int askNumber, Attempt.Granted grant) {}

        @Override
        public void wake(Duration delay) {
            woken.complete(delay);
        }
    }
}
