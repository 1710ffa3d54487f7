package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.Topology;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a semaphore's scripts cost, and how they treat keys that are lost or out of date. */
@Execution(ExecutionMode.CONCURRENT)
class PermitsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final LockOptions UNRENEWED = LockOptions.defaults().withLease(Lease.fixed(Duration.ofMinutes(10)));

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final LockBackend backend = connect();

    @AutoClose
    private final LockClient client =
            LockClient.builder(connect()).closeGrace(Duration.ZERO).build();

    @Test
    void passingAPermitOnCostsAsManyCommandsWithManyHoldersAndWaitersAsWithFew() {
        assertThat(commandsToPassOn("many", 10_000, 200)).isEqualTo(commandsToPassOn("few", 2, 2));
    }

    @Test
    void aReleaseThatFreesMorePermitsThanOneScriptServesWakesTheNextWaiter() {
        LockHandle exclusive =
                client.lock("job", UNRENEWED).acquireAsync(PATIENCE).join();
        queueWaiters("job", 500, 200);
        long before = calls("publish");

        exclusive.close();

        assertThat(server.callLong("HLEN", "lock:job")).isEqualTo(100);
        assertThat(calls("publish") - before).isGreaterThanOrEqualTo(101);
    }

    @Test
    void permitsWhoseScoresAreLostAdmitNobody() {
        LockHandle held = client.semaphore("job", 2).acquireAsync(PATIENCE).join();

        server.call("DEL", helperKey("s", "job"));

        assertThat(client.semaphore("job", 2).tryAcquire()).isEmpty();
        held.close();
        assertThat(client.semaphore("job", 2).tryAcquire()).isPresent();
    }

    /** An offer has no backup, so after an eviction the scores come back without it. */
    @Test
    void anOfferThatHasLostItsScoreIsNotConfirmedPastTheCount() {
        Ticket first = ticket("job", 2);
        Ticket offered = ticket("job", 2);
        ask(first);
        ask(ticket("job", 2));
        assertThat(ask(offered)).isInstanceOf(Attempt.Busy.class);
        first.release(CallMode.NON_BLOCKING).join();
        server.call("ZPOPMIN", helperKey("s", "job"));
        assertThat(ask(ticket("job", 2))).isInstanceOf(Attempt.Granted.class);

        assertThat(ask(offered)).isInstanceOf(Attempt.Busy.class);
    }

    /** A master with old data can offer a waiter the permit of a holder that has yet to write it back. */
    @Test
    void anOfferThatWasMadeDuringARecoveryIsNotConfirmedAfterIt() {
        Ticket offered = ticket("job", 1);
        ask(ticket("job", 1));
        assertThat(ask(offered)).isInstanceOf(Attempt.Busy.class);
        Object epoch = ((List<?>) server.callBytes("KEYS", "*}e")).get(0);
        server.call("EVAL", """
                local holder, field = unpack(redis.call('HGETALL', 'lock:job'))
                local ends, waiter = redis.call('ZSCORE', KEYS[1], holder), redis.call('HKEYS', KEYS[2])[1]
                redis.call('DEL', 'lock:job', unpack(KEYS))
                redis.call('HSET', 'lock:job', waiter, field)
                redis.call('ZADD', KEYS[1], ends, waiter)""", 4, helperKey("s", "job"), helperKey("w", "job"), helperKey("q", "job"), epoch);
        await().atMost(PATIENCE).until(() -> server.callLong("HLEN", "lock:job") == 2);
        await("the epoch is open")
                .atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> ask(ticket("other", 100)) instanceof Attempt.Granted);

        assertThatThrownBy(() -> ask(offered))
                .cause()
                .isInstanceOfSatisfying(
                        LockUnavailableException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(Reason.RECOVERING));
    }

    @Test
    void readersOfAPathBelowTakeNoPermit() {
        client.readWriteLock(LockPath.of("job", "part"))
                .read()
                .acquireAsync(PATIENCE)
                .join();

        assertThat(ask(ticket("job", 1))).isInstanceOf(Attempt.Granted.class);
        assertThat(ask(ticket("job", 1))).isInstanceOf(Attempt.Busy.class);
        assertThat(client.readWriteLock("job").read().tryAcquire()).isEmpty();
        assertThat(client.lock(LockPath.of("job", "other")).tryAcquire()).isEmpty();
    }

    private long commandsToPassOn(String name, int permits, int waiters) {
        List<Ticket> holders = IntStream.range(0, permits)
                .mapToObj(index -> ticket(name, permits))
                .toList();
        holders.stream().map(PermitsTest::askAsync).toList().forEach(CompletableFuture::join);
        queueWaiters(name, permits, waiters);
        long before = reads();

        holders.get(0).release(CallMode.NON_BLOCKING).join();

        long commands = reads() - before;
        assertThat(server.callLong("HLEN", "lock:" + name)).isEqualTo(permits);
        return commands;
    }

    /** They never poll, so their deadlines are moved far ahead. */
    private void queueWaiters(String name, int permits, int count) {
        IntStream.range(0, count)
                .mapToObj(index -> askAsync(ticket(name, permits)))
                .toList()
                .forEach(CompletableFuture::join);
        server.call("EVAL", """
                local entries = redis.call('HGETALL', KEYS[1])
                for index = 1, #entries, 2 do
                  redis.call('HSET', KEYS[1], entries[index], (string.gsub(entries[index + 1], '^(%S+ %S+) %d', '%1 9')))
                end""", 1, helperKey("w", name));
    }

    private long calls(String command) {
        return server.commandCalls().getOrDefault(command, 0L);
    }

    /** Only the scripts about a lock use these commands. */
    private long reads() {
        return calls("zrange") + calls("hget") + calls("hgetall");
    }

    private Object helperKey(String kind, String name) {
        return ((List<?>) server.callBytes("KEYS", "*}" + kind + ":" + name)).get(0);
    }

    /** No engine runs behind it, so it asks only when the test does. */
    private Ticket ticket(String name, int permits) {
        LockRequest request = LockRequest.exclusive(new LockKey("lock:", name), UNRENEWED.lease());
        return backend.begin(request.withMode(LockMode.PERMIT).withPermits(permits), new TicketListener() {
            @Override
            public void handedOver(int askNumber, Attempt.Granted grant) {}

            @Override
            public void wake(Duration delay) {}
        });
    }

    private static Attempt ask(Ticket ticket) {
        return askAsync(ticket).join();
    }

    private static CompletableFuture<Attempt> askAsync(Ticket ticket) {
        return ticket.attempt(new Ask(1, PATIENCE, CallMode.NON_BLOCKING));
    }

    private LockBackend connect() {
        LockBackend connected = JedisBackend.connect(
                Topology.single(server.uri()).withCommandTimeout(PATIENCE).withRecoveryGrace(Duration.ofMillis(10)));
        connected.prepare("lock:", new LockListener() {}).join();
        return connected;
    }
}
