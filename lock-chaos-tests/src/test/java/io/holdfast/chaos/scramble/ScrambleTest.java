package io.holdfast.chaos.scramble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.BackendOptions;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.check.Judgement;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.soak.SoakLockKind;
import io.holdfast.internal.Backends;
import io.holdfast.internal.node.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The real engine and scripts on real servers, with requests and messages dropped, delayed, repeated and reordered.
 * {@code -Dscramble.seed} and {@code -Dscramble.scale} give another run, and a longer one.
 */
@Tag("full")
class ScrambleTest {
    private static final long SEED = Long.getLong("scramble.seed", 1);
    private static final int SCALE = Integer.getInteger("scramble.scale", 1);
    private static final int FEWEST_HOLDS = 100;
    private static final int CLIENTS = 6;
    private static final int THREADS_PER_CLIENT = 3;
    private static final Duration COMMAND_TIMEOUT = Duration.ofMillis(80);

    /** Beyond any stall of the machine, and well short of the long lease. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final List<WatchedMaster> masters = new ArrayList<>();
    private final List<LockClient> clients = new ArrayList<>();
    private final Queue<Event> history = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Network network;

    @AfterEach
    void stop() throws InterruptedException {
        threads.shutdownNow();
        network.scramble(false);
        clients.forEach(LockClient::close);
        network.close();
        masters.forEach(WatchedMaster::close);
    }

    @ParameterizedTest(name = "{0} master(s), {1}, only this kind of lock: {3}")
    @CsvSource({
        "1, LONG_LEASES, 400, PLAIN",
        "1, SHORT_LEASES, 400, PLAIN",
        "3, LONG_LEASES, 200, PLAIN",
        "3, SHORT_LEASES, 200, PLAIN",
        "1, LONG_LEASES, 250,",
        "1, SHORT_LEASES, 250,",
        "1, SHORT_LEASES, 400, SEMAPHORE",
        "3, LONG_LEASES, 120,",
        "3, SHORT_LEASES, 120,"
    })
    @Timeout(600)
    void thePromisesHold(int masterCount, Weather weather, int holds, SoakLockKind only) throws Exception {
        network = new Network(weather, SEED);
        while (masters.size() < masterCount) {
            masters.add(new WatchedMaster());
        }
        while (clients.size() < CLIENTS) {
            clients.add(connect(weather.lease));
        }
        // Fresh Redlock masters vote only once a client has heard from them all.
        awaitEachClientServed();

        network.scramble(true);
        contend(only == null ? kindsOn(masterCount) : List.of(only), weather.lease, holds * SCALE);
        network.scramble(false);
        history.add(Event.end());

        Judgement judgement = Judge.events(history);
        assertThat(judgement.verdict())
                .as("seed %d: %s", SEED, judgement.evidence())
                .isEqualTo(ChaosVerdict.SAFE);
        await().atMost(PATIENCE).until(network::isQuiet);
        assertThat(masters)
                .flatMap(WatchedMaster::trespasses)
                .as("seed %d", SEED)
                .isEmpty();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(takenNames())
                        .as("orphans with seed %d", SEED)
                        .isEmpty());
        awaitEachClientServed();
        assertThat(network.failures()).isEmpty();
        assertThat(judgement.acquisitions()).isGreaterThanOrEqualTo(FEWEST_HOLDS);
        assertThat(network.dealt()).containsExactlyInAnyOrder(Mishap.values());
    }

    private static List<SoakLockKind> kindsOn(int masterCount) {
        return Stream.of(SoakLockKind.values())
                .filter(kind -> kind.worksUnderRedlock() || masterCount == 1)
                .toList();
    }

    private LockClient connect(Duration lease) {
        List<RedisNode> nodes = masters.stream()
                .<RedisNode>map(master -> new ScrambledNode(master, network))
                .toList();
        BackendOptions options = BackendOptions.defaults().withCommandTimeout(COMMAND_TIMEOUT);
        return LockClient.builder(Backends.on(nodes, options))
                .defaultOptions(LockOptions.defaults().withLease(Lease.renewing(lease)))
                .build();
    }

    /** Goes on until there have been so many holds and every mishap. A starved machine may stop at fewer holds. */
    private void contend(List<SoakLockKind> kinds, Duration lease, int holds) throws Exception {
        AtomicInteger granted = new AtomicInteger();
        long start = System.nanoTime();
        BooleanSupplier enough = () -> {
            long patiences = (System.nanoTime() - start) / (PATIENCE.toNanos() * SCALE);
            boolean telling = granted.get() >= FEWEST_HOLDS && network.dealt().size() == Mishap.values().length;
            return telling ? granted.get() >= holds || patiences >= 1 : patiences >= 10;
        };
        List<Callable<Void>> callers = new ArrayList<>();
        for (int index = 0; index < CLIENTS * THREADS_PER_CLIENT; index++) {
            Recorder recorder = new Recorder(history::add, "client " + index % CLIENTS + " thread " + index / CLIENTS);
            Contender contender = new Contender(
                    clients.get(index % CLIENTS),
                    recorder,
                    kinds,
                    masters,
                    lease,
                    new SplittableRandom(SEED * 1_000_003 + index * 7_919L));
            callers.add(() -> {
                while (!enough.getAsBoolean()) {
                    granted.addAndGet(contender.takeOneTurn() ? 1 : 0);
                }
                return null;
            });
        }
        for (Future<Void> caller : threads.invokeAll(callers)) {
            caller.get();
        }
    }

    private void awaitEachClientServed() {
        for (LockClient client : clients) {
            await().atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .ignoreExceptions()
                    .untilAsserted(() -> client.lock(Contender.NAMES.get(0))
                            .acquire(PATIENCE)
                            .close());
        }
    }

    private List<String> takenNames() {
        return masters.stream().flatMap(master -> master.heldLocks().stream()).toList();
    }
}
