package io.holdfast.compat;

import static io.holdfast.compat.Kind.CHILD;
import static io.holdfast.compat.Kind.FAIR;
import static io.holdfast.compat.Kind.FIRST_TWO_NAMES;
import static io.holdfast.compat.Kind.LAST_TWO_NAMES;
import static io.holdfast.compat.Kind.PARENT;
import static io.holdfast.compat.Kind.PERMIT;
import static io.holdfast.compat.Kind.PLAIN;
import static io.holdfast.compat.Kind.READ;
import static io.holdfast.compat.Kind.SIBLING;
import static io.holdfast.compat.Kind.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.holdfast.compat.Peer.TimedHold;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** During a rolling upgrade, a JVM on the release's jars shares its locks with one on today's. */
class MixedVersionsTest {
    private static final Set<Kind> EVERY_KIND = EnumSet.allOf(Kind.class);
    private static final Set<Kind> UNDER_REDLOCK = EnumSet.complementOf(EnumSet.of(FAIR, PERMIT));

    @Nested
    class JedisOnOneServer extends EveryMode {
        JedisOnOneServer() {
            super("lock-jedis", Layout.SINGLE, EVERY_KIND);
        }
    }

    @Nested
    class LettuceUnderSentinel extends EveryMode {
        LettuceUnderSentinel() {
            super("lock-lettuce", Layout.MASTER_REPLICA, EVERY_KIND);
        }
    }

    @Nested
    class LettuceOnCluster extends EveryMode {
        LettuceOnCluster() {
            super("lock-lettuce", Layout.CLUSTER, EVERY_KIND);
        }
    }

    @Nested
    class JedisUnderRedlock extends EveryMode {
        JedisUnderRedlock() {
            super("lock-jedis", Layout.FIVE_MASTER, UNDER_REDLOCK);
        }
    }

    @Nested
    class RedissonOnOneServer extends ExclusiveMode {
        RedissonOnOneServer() {
            super("lock-redisson-adapter", Layout.SINGLE, EnumSet.of(PLAIN, FIRST_TWO_NAMES, LAST_TWO_NAMES, PERMIT));
        }
    }

    /** What every backend owes. */
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    abstract static class ExclusiveMode {
        private static final int TURNS = 20;

        private final String module;
        private final Layout layout;
        private final Set<Kind> supported;
        private Deployment redis;
        Peer release;
        Peer today;

        ExclusiveMode(String module, Layout layout, Set<Kind> supported) {
            this.module = module;
            this.layout = layout;
            this.supported = supported;
        }

        /** The release has used the servers before today's code first meets them, as in an upgrade. */
        @BeforeAll
        void start() throws IOException {
            redis = Deployment.start(layout);
            release = new Peer(Build.RELEASE, module, redis);
            release.holdBriefly(PLAIN, newName());
            today = new Peer(Build.TODAY, module, redis);
        }

        @AfterAll
        void stop() throws Exception {
            for (AutoCloseable started : new AutoCloseable[] {today, release, redis}) {
                if (started != null) {
                    started.close();
                }
            }
        }

        /** Pairs of kinds that conflict: the release's, and then today's. */
        Stream<Arguments> conflicts() {
            return Stream.of(
                            List.of(PLAIN, PLAIN),
                            List.of(FAIR, FAIR),
                            List.of(WRITE, READ),
                            List.of(CHILD, CHILD),
                            List.of(PARENT, CHILD),
                            List.of(PLAIN, CHILD),
                            List.of(PLAIN, PERMIT),
                            List.of(READ, PERMIT),
                            List.of(CHILD, PERMIT),
                            List.of(FIRST_TWO_NAMES, LAST_TWO_NAMES))
                    .filter(supported::containsAll)
                    .flatMap(pair -> Stream.of(pair, List.of(pair.get(1), pair.get(0))))
                    .distinct()
                    .filter(pair -> pair.get(0) != PERMIT)
                    .map(pair -> arguments(pair.get(0), pair.get(1)));
        }

        @ParameterizedTest
        @MethodSource("conflicts")
        void eachExcludesTheOther(Kind releaseKind, Kind todayKind) {
            String name = newName();

            release.acquire(releaseKind, name);
            assertThat(today.tryAcquire(todayKind, name))
                    .as("today's grant while the release holds")
                    .isEmpty();
            release.release();

            today.acquire(todayKind, name);
            assertThat(release.tryAcquire(releaseKind, name))
                    .as("the release's grant while today's code holds")
                    .isEmpty();
            today.release();
        }

        /** The release takes all that follows the time of the grant for the holder's name. */
        @Test
        void releaseReadsRespectsAndCanRemoveAHolderThatHasStoredItsThread() {
            String name = newName();
            long token = today.acquire(PLAIN, name);

            await().atMost(Duration.ofSeconds(20))
                    .until(() -> release.inspect(name).endsWith(" thread=main"));

            assertThat(today.inspect(name))
                    .startsWith(token + " " + today.pid() + "@")
                    .doesNotContain("thread=");
            assertThat(release.inspect(name)).startsWith(today.inspect(name));
            assertThat(release.tryAcquire(PLAIN, name)).isEmpty();
            assertThat(release.forceRelease(name, token)).isTrue();
            assertThat(release.holdBriefly(PLAIN, name).token()).isGreaterThan(token);
        }

        @Test
        void todaysCodeNamesAHolderOfTheRelease() {
            String name = newName();
            long token = release.acquire(PLAIN, name);

            assertThat(today.inspect(name)).isEqualTo(release.inspect(name));
            assertThat(today.timeoutMessage(name)).contains("process \"" + release.pid() + "@", "token " + token);
            release.release();
        }

        /** The release's scripts know no count, and would hand the lock to all the waiters that share a mode. */
        @Test
        void theReleaseHandsOverNoMorePermitsThanThereAre() {
            assumeTrue(supported.contains(PERMIT));
            String name = newName();
            release.acquire(PLAIN, name);
            for (int waiters = 1; waiters <= 4; waiters++) {
                today.request(PERMIT, name);
                await().until(() -> today.holdersAndWaiters(name), ("1 " + waiters)::equals);
            }

            release.release();

            await().during(Duration.ofSeconds(1)).until(today::countGranted, granted -> granted == 2);
            assertThat(release.holdersAndWaiters(name)).startsWith("2 ");
            today.releaseRequested();
        }

        /** Tokens follow the server's clock too, which would make them rise even if no counter were shared. */
        @ParameterizedTest
        @MethodSource("conflicts")
        void tokensRiseWhileTheCounterIsAheadOfTheClock(Kind releaseKind, Kind todayKind) {
            String name = newName();
            long first = release.holdBriefly(releaseKind, name).token();
            long lead = Duration.ofHours(1).toNanos() / 1000;
            for (RedisServer master : redis.masters()) {
                for (Object counter : (List<?>) master.callBytes("KEYS", "lock:*}t")) {
                    master.call("SET", counter, first + lead);
                }
            }

            List<Long> tokens = new ArrayList<>(List.of(first + lead));
            for (int round = 0; round < 2; round++) {
                tokens.add(today.holdBriefly(todayKind, name).token());
                tokens.add(release.holdBriefly(releaseKind, name).token());
            }

            assertThat(tokens).isSorted().doesNotHaveDuplicates();
        }

        @ParameterizedTest
        @MethodSource("conflicts")
        void bothMakeProgressUnderContention(Kind releaseKind, Kind todayKind) {
            String name = newName();
            List<TimedHold> holds = new CopyOnWriteArrayList<>();
            AtomicBoolean enough = new AtomicBoolean();
            CompletableFuture<Void> releaseLoop =
                    repeat(enough, () -> holds.add(release.holdBriefly(releaseKind, name)));
            CompletableFuture<Void> todayLoop = repeat(enough, () -> holds.add(today.holdBriefly(todayKind, name)));
            try {
                await("the lock to change sides " + TURNS + " times")
                        .atMost(Duration.ofSeconds(60))
                        .until(() -> releaseLoop.isDone() || todayLoop.isDone() || changesOfSide(holds) >= TURNS);
            } finally {
                enough.set(true);
                CompletableFuture.allOf(releaseLoop, todayLoop).join();
            }

            List<TimedHold> ordered = inOrder(holds);
            for (int i = 1; i < ordered.size(); i++) {
                TimedHold earlier = ordered.get(i - 1);
                TimedHold later = ordered.get(i);
                assertThat(later.start()).as("%s after %s", later, earlier).isGreaterThan(earlier.end());
                assertThat(later.token()).as("%s after %s", later, earlier).isGreaterThan(earlier.token());
            }
        }

        private static CompletableFuture<Void> repeat(AtomicBoolean enough, Runnable step) {
            return CompletableFuture.runAsync(
                    () -> {
                        while (!enough.get()) {
                            step.run();
                        }
                    },
                    loop -> new Thread(loop).start());
        }

        private static long changesOfSide(List<TimedHold> holds) {
            List<TimedHold> ordered = inOrder(holds);
            return Stream.iterate(1, i -> i < ordered.size(), i -> i + 1)
                    .filter(i ->
                            !ordered.get(i).build().equals(ordered.get(i - 1).build()))
                    .count();
        }

        private static List<TimedHold> inOrder(List<TimedHold> holds) {
            return holds.stream().sorted(Comparator.comparing(TimedHold::start)).toList();
        }

        static String newName() {
            return "m:" + UUID.randomUUID();
        }
    }

    /** What a backend with read-write and path locks owes besides. */
    abstract static class EveryMode extends ExclusiveMode {
        EveryMode(String module, Layout layout, Set<Kind> supported) {
            super(module, layout, supported);
        }

        Stream<Arguments> compatibleKinds() {
            return Stream.of(arguments(READ, READ), arguments(CHILD, SIBLING));
        }

        @ParameterizedTest
        @MethodSource("compatibleKinds")
        void compatibleKindsAreHeldTogether(Kind first, Kind second) {
            for (List<Peer> peers : List.of(List.of(release, today), List.of(today, release))) {
                String name = newName();
                Peer early = peers.get(0);
                Peer late = peers.get(1);

                early.acquire(first, name);
                assertThat(late.tryAcquire(second, name))
                        .as("the grant of %s", late)
                        .isPresent();
                early.release();
                assertThat(early.tryAcquire(PLAIN, name))
                        .as("an exclusive grant while %s still holds", late)
                        .isEmpty();
                late.release();
            }
        }
    }
}
