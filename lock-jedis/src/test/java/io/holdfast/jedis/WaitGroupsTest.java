package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.Topology;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of waiting, request by request. No engine runs here, so a waiter that a test leaves alone is as good as dead. */
@Execution(ExecutionMode.CONCURRENT)
class WaitGroupsTest {
    private static final Duration LONG = Duration.ofMinutes(10);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(666);
    private static final long GROUP_SCORES = 5_000_000_000_000_000L;

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final LockBackend waiting = connect();

    @AutoClose
    private final LockBackend other = connect();

    private final Caller holder = new Caller(other, plain("job"));

    /** A client's first subscription has all its waiters ask again, so that is got out of the way. */
    @BeforeEach
    void subscribe() {
        holder.take();
        awaitMessages();
    }

    @Test
    void aLoneWaiterPollsAndHasNoGroupInRedis() {
        Caller waiter = queued(plain("job"));

        assertThat(waiter.delays).singleElement().matches(delay -> delay.compareTo(POLL) <= 0);
        assertThat(server.callLong("ZCARD", queue())).isOne();
    }

    /** Only the long way also looks among the shared holders, which takes a second ZREM. */
    @Test
    void aLapsedGroupDoesNotSendAHandOverTheLongWay() {
        queued(plain("job"));
        server.call("ZADD", queue(), GROUP_SCORES + 1, "+hf1:gone:1x");
        long removals = server.commandCalls().getOrDefault("zrem", 0L);

        holder.release();

        assertThat(server.callLong("EXISTS", "lock:job")).isOne();
        assertThat(server.commandCalls().get("zrem")).isEqualTo(removals + 1);
    }

    @Test
    void onlyTheOldestOfAGroupPollsAndTheNextTakesOver() {
        Caller oldest = queued(fair("job"));
        Caller second = queued(fair("job"));
        Caller third = queued(fair("job"));

        assertThat(second.delays).isEmpty();
        assertThat(waiting.inspect(key("job")).join().orElseThrow().waiters()).isEqualTo(3);
        oldest.release();

        await().atMost(PATIENCE).until(() -> !second.delays.isEmpty());
        assertThat(second.delays).singleElement().matches(delay -> delay.compareTo(POLL) <= 0);
        assertThat(third.delays).isEmpty();
        assertThat(second.wokenOn)
                .as("the thread that told it, on which a row of waiters that give up would recurse")
                .isNotEqualTo(Thread.currentThread());
    }

    @Test
    void aGroupKeepsThePlaceOfAMemberThatHasNotAskedForLong() {
        gatherCrowd();
        Caller oldest = queued(fair("job"));
        Caller second = queued(fair("job"));
        ageEntries();

        oldest.release();
        holder.release();

        assertThat(server.callLong("EXISTS", "lock:job"))
                .as("it has been offered the lock")
                .isOne();
        second.take();
    }

    /** A queue expires without a message if its client pauses for three seconds, and Redis may evict one. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequestThatFindsItsGroupGoneHasEveryMemberAskAgain(boolean lockIsFree) {
        Caller oldest = queued(fair("job"));
        Caller second = queued(fair("job"));
        Caller third = queued(fair("job"));
        server.call("EVAL", "return redis.call('DEL', unpack(redis.call('KEYS', '*}[qw]:job')))", "0");
        if (lockIsFree) {
            holder.release();
        }

        oldest.ask();

        await().atMost(Duration.ofSeconds(10))
                .until(() -> second.delays.contains(Duration.ZERO) && third.delays.contains(Duration.ZERO));
    }

    /** A release renews a group whose poll is overdue, as it is after a pause. */
    @Test
    void aReleaseThatFindsItsGroupGoneFromANewQueueHasEveryMemberAskAgain() {
        Caller oldest = queued(fair("job"));
        Caller second = queued(fair("job"));
        Caller third = queued(fair("job"));
        long pollDue = System.nanoTime() + POLL.plusMillis(1).toNanos();
        await().until(() -> System.nanoTime() - pollDue > 0);
        server.call("EVAL", "return redis.call('DEL', unpack(redis.call('KEYS', '*}[qw]:job')))", "0");
        assertThat(new Caller(other, fair("job")).ask()).isInstanceOf(Attempt.Busy.class);

        oldest.release();
        second.ask();

        await().atMost(Duration.ofSeconds(10)).until(() -> third.delays.contains(Duration.ZERO));
    }

    @Test
    void aCrowdPollsSeldomButWhenTheHoldersLeaseEnds() {
        gatherCrowd();
        new Caller(other, plain("brief").withLease(Lease.fixed(Duration.ofSeconds(4)))).take();

        assertThat(queued(plain("job")).delays.get(0)).isGreaterThan(Duration.ofSeconds(5));
        assertThat(queued(plain("brief")).delays.get(0)).isLessThan(Duration.ofMillis(4100));
    }

    @Test
    void aReleaseCallsTheRollOfEveryGroupWithALongLease() {
        gatherCrowd();
        queued(plain("job"));
        Caller behind = queued(fair("job"));
        assertThat(longestGroupLease()).isGreaterThan(Duration.ofSeconds(5));

        holder.release();

        assertThat(longestGroupLease()).isLessThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(server.callLong("PTTL", queue())).isLessThanOrEqualTo(3000);
        await().atMost(PATIENCE).until(() -> behind.delays.contains(Duration.ZERO));
    }

    @Test
    void aReaderThatYieldsToAWaitingWriterCallsTheRoll() {
        holder.release();
        new Caller(other, plain("job").withMode(LockMode.SHARED)).take();
        gatherCrowd();
        queued(plain("job"));

        Attempt refusal = new Caller(other, plain("job").withMode(LockMode.SHARED)).ask();

        assertThat(refusal).isInstanceOf(Attempt.Busy.class);
        assertThat(longestGroupLease()).isLessThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void anOfferLastsNoLongerThanItsWaitersLease() {
        gatherCrowd();
        queued(plain("job").withLease(Lease.fixed(Duration.ofMillis(900))));

        holder.release();

        assertThat(server.callLong("PTTL", "lock:job")).isLessThanOrEqualTo(900);
    }

    @Test
    void afterABreakInTheSubscriptionWaitersFormNewGroups() {
        queued(fair("job"));
        Caller second = queued(fair("job"));

        server.call("CLIENT", "KILL", "TYPE", "pubsub");
        await().atMost(PATIENCE).until(() -> second.delays.contains(Duration.ZERO));
        awaitMessages();
        second.delays.clear();
        second.ask();

        assertThat(second.delays)
                .as("it polls, though the older one has not left")
                .isNotEmpty();
    }

    @Test
    void whereScriptsMayNotPublishEveryWaiterPolls() {
        server.call("ACL", "SETUSER", "default", "-publish");
        queued(fair("job"));
        Caller second = queued(fair("job"));
        server.call("CLIENT", "KILL", "TYPE", "pubsub");
        await().atMost(PATIENCE).until(() -> second.delays.contains(Duration.ZERO));

        queued(fair("job"));

        assertThat(queued(fair("job")).delays).isNotEmpty();
    }

    @Test
    void whileNoSubscriptionCanBeMadeEveryWaiterPolls() {
        queued(fair("job"));
        server.call("CONFIG", "SET", "maxclients", "1");
        server.call("CLIENT", "KILL", "TYPE", "pubsub");

        await().atMost(PATIENCE).until(() -> !queued(fair("job")).delays.isEmpty());
    }

    @Test
    void aReaderInACrowdRestsBehindAWriterThatAnswersTheRollCall() {
        holder.release();
        new Caller(other, plain("job").withMode(LockMode.SHARED)).take();
        gatherCrowd();
        Caller writer = queued(plain("job"));
        Caller reader = queued(plain("job").withMode(LockMode.SHARED));
        await().atMost(PATIENCE).until(() -> writer.delays.contains(Duration.ZERO));
        await().atMost(PATIENCE).until(() -> {
            writer.ask();
            return writer.delays.get(writer.delays.size() - 1).toSeconds() >= 5;
        });

        reader.ask();

        assertThat(reader.delays.get(0)).isLessThan(Duration.ofMillis(2100));
        assertThat(reader.delays).hasSize(2).last().matches(delay -> delay.toSeconds() >= 5);
    }

    @Test
    void aReaderInACrowdLooksAgainWhenAWriterThatPollsOftenWouldLapse() {
        holder.release();
        new Caller(other, plain("job").withMode(LockMode.SHARED)).take();
        gatherCrowd();
        Caller writer = new Caller(other, plain("job"));
        writer.ask();
        Caller reader = queued(plain("job").withMode(LockMode.SHARED));
        writer.ask();

        reader.ask();

        assertThat(reader.delays).hasSize(2).allMatch(delay -> delay.toMillis() < 2100);
    }

    @Test
    void aReleaseThatShortensTheLockCallsTheRoll() {
        holder.release();
        Caller reader = new Caller(other, plain("job").withMode(LockMode.SHARED));
        reader.take();
        new Caller(other, plain("job").withMode(LockMode.SHARED).withLease(Lease.fixed(PATIENCE))).take();
        gatherCrowd();
        Caller writer = queued(plain("job"));

        reader.release();

        await().atMost(PATIENCE).until(() -> writer.delays.contains(Duration.ZERO));
    }

    @Test
    void aWaitThatHasHadAnOfferEndsWithARequest() {
        Caller waiter = queued(plain("job"));
        holder.release();
        await().atMost(PATIENCE).until(waiter::hasNews);

        assertThat(waiter.askAsync(Duration.ZERO).join()).isInstanceOf(Attempt.Granted.class);
    }

    @Test
    void aReleaseRenewsAGroupWhosePollIsOverdue() {
        Caller oldest = queued(fair("job"));
        queued(fair("job"));
        server.call("PERSIST", queue());
        server.call("PERSIST", helperKey("w"));
        await().atMost(PATIENCE).until(() -> longestGroupLease().toMillis() < 1200);

        oldest.release();

        assertThat(server.callLong("PTTL", queue())).isPositive();
    }

    @Test
    void aWokenWaiterThatNeverAsksLapsesThoughItsGroupLives() {
        gatherCrowd();
        queued(plain("job").besideRedisson());
        Caller behind = queued(plain("job").besideRedisson());

        holder.release();

        await().atMost(PATIENCE).until(() -> behind.ask() instanceof Attempt.Granted);
    }

    @Test
    void theQueueGoesWithItsLastWaiter() {
        gatherCrowd();
        Caller waiter = queued(plain("job"));

        waiter.release();

        assertThat(server.callList("KEYS", "*:job")).isEqualTo(List.of("lock:job"));
    }

    /** Only a client that gets messages ends a wait without a request. */
    private void awaitMessages() {
        await().atMost(PATIENCE).until(() -> {
            Caller waiter = queued(plain("job"));
            CompletableFuture<Attempt> last = waiter.askAsync(Duration.ZERO);
            boolean fromMemory = last.isDone();
            assertThat(last.join()).isInstanceOf(Attempt.Busy.class);
            waiter.release();
            return fromMemory;
        });
    }

    private Caller queued(LockRequest request) {
        Caller waiter = new Caller(waiting, request);
        assertThat(waiter.ask()).isInstanceOf(Attempt.Busy.class);
        return waiter;
    }

    /** The client awaits so many other keys that its polls are ten seconds apart. */
    private void gatherCrowd() {
        server.call("EVAL", "for i = 0, 4999 do redis.call('HSET', 'lock:crowd' .. i, 'foreign', '1') end", 0);
        IntStream.range(0, 5_000)
                .mapToObj(index -> new Caller(waiting, plain("crowd" + index)).askAsync(LONG))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Puts every waiter's own deadline into the past. */
    private void ageEntries() {
        server.call("EVAL", """
                local entries = redis.call('HGETALL', KEYS[1])
                for index = 1, #entries, 2 do
                  redis.call('HSET', KEYS[1], entries[index], (string.gsub(entries[index + 1], '^(%S+ %S+) %d+', '%1 1')))
                end""", 1, helperKey("w"));
    }

    private Duration longestGroupLease() {
        return Duration.ofMillis(server.callLong("EVAL", """
                local time = redis.call('TIME')
                local score = redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2]
                return score - ARGV[1] - time[1] * 1000 - math.floor(time[2] / 1000)""", 1, queue(), GROUP_SCORES));
    }

    private Object queue() {
        return helperKey("q");
    }

    private Object helperKey(String kind) {
        return ((List<?>) server.callBytes("KEYS", "*}" + kind + ":job")).get(0);
    }

    private LockBackend connect() {
        LockBackend backend = JedisBackend.connect(
                Topology.single(server.uri()).withCommandTimeout(PATIENCE).withRecoveryGrace(Duration.ofMillis(10)));
        backend.prepare("lock:", new LockListener() {}).join();
        return backend;
    }

    private static LockKey key(String name) {
        return new LockKey("lock:", name);
    }

    private static LockRequest plain(String name) {
        return LockRequest.exclusive(key(name), Lease.renewing(LONG));
    }

    private static LockRequest fair(String name) {
        return plain(name).withPrecedence(Precedence.FAIR);
    }

    private static final class Caller implements TicketListener {
        /** When it has been told to ask. */
        final List<Duration> delays = new CopyOnWriteArrayList<>();

        volatile Thread wokenOn;

        private final Ticket ticket;
        private volatile boolean handedOver;
        private int asks;

        Caller(LockBackend backend, LockRequest request) {
            ticket = backend.begin(request, this);
        }

        CompletableFuture<Attempt> askAsync(Duration patience) {
            return ticket.attempt(new Ask(++asks, patience, CallMode.NON_BLOCKING));
        }

        Attempt ask() {
            return askAsync(LONG).join();
        }

        void take() {
            assertThat(ask()).isInstanceOf(Attempt.Granted.class);
        }

        boolean hasNews() {
            return handedOver || delays.contains(Duration.ZERO);
        }

        void release() {
            ticket.release(CallMode.NON_BLOCKING).join();
        }

        @Override
        public void handedOver(int askNumber, Attempt.Granted grant) {
            handedOver = true;
        }

        @Override
        public void wake(Duration delay) {
            wokenOn = Thread.currentThread();
            delays.add(delay);
        }
    }
}
