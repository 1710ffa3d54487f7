package io.holdfast.chaos.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.chaos.history.Scope;
import io.holdfast.chaos.model.Model.Hold;
import io.holdfast.chaos.model.Model.Outcome;
import io.holdfast.chaos.soak.SoakLockKind;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Three threads of two clients try and close locks of every kind at random, one step at a time, and each outcome is
 * compared with the {@link Model}. {@code -Dmodel.seed} and {@code -Dmodel.runs} give other runs, and more.
 */
class ConflictRulesTest {
    private static final long SEED = Long.getLong("model.seed", 1);
    private static final int RUNS = Integer.getInteger("model.runs", 60);
    private static final int STEPS = 60;
    private static final int THREADS = 3;
    private static final List<String> NAMES = List.of("a", "b");
    private static final List<SoakLockKind> KINDS = Stream.concat(
                    Stream.of(SoakLockKind.values()).filter(kind -> kind != SoakLockKind.SEMAPHORE),
                    Collections.nCopies(7, SoakLockKind.PATH).stream())
            .toList();

    private final RedisServer server = RedisServer.start();
    private final List<LockClient> clients =
            Stream.generate(this::connect).limit(2).toList();
    private final List<ExecutorService> threads =
            Stream.generate(Executors::newSingleThreadExecutor).limit(THREADS).toList();
    private final Map<Outcome, Integer> seen = new EnumMap<>(Outcome.class);
    private final List<String> story = new ArrayList<>();

    @AfterEach
    void stop() {
        clients.forEach(LockClient::close);
        threads.forEach(ExecutorService::shutdownNow);
        server.close();
    }

    @Test
    void everyOutcomeIsTheModels() throws Exception {
        for (long seed = SEED; seed < SEED + RUNS; seed++) {
            story.clear();
            story.add("seed " + seed);
            run(new Model(), new SplittableRandom(seed));
        }

        assertThat(seen)
                .containsOnlyKeys(Outcome.values())
                .allSatisfy((outcome, count) -> assertThat(count).isGreaterThan(RUNS));
    }

    private void run(Model model, SplittableRandom dice) throws Exception {
        int thread = 0;
        for (int step = 0; step < STEPS; step++) {
            List<Hold> open = model.open();
            if (dice.nextInt(12) < open.size()) {
                close(model, open.get(dice.nextInt(open.size())));
            } else {
                // A thread often goes on, so that its holds nest.
                thread = dice.nextBoolean() ? thread : dice.nextInt(THREADS);
                SoakLockKind kind = KINDS.get(dice.nextInt(KINDS.size()));
                ask(model, thread, kind, kind.draw(NAMES, dice));
            }
        }
        for (Hold hold : model.open()) {
            close(model, hold);
        }
        assertThat(server.callList("SCAN", 0, "COUNT", 1000, "TYPE", "hash").get(1))
                .as(this::told)
                .isEqualTo(List.of());
    }

    private void ask(Model model, int thread, SoakLockKind kind, Scope scope) throws Exception {
        story.add("thread " + thread + " tries " + kind.id() + " " + scope);
        DistributedLock lock = kind.lock(clients.get(thread % clients.size()), scope, LockOptions.defaults());
        Optional<LockHandle> granted = Optional.empty();
        Outcome outcome;
        try {
            granted = threads.get(thread).submit(() -> lock.tryAcquire()).get();
            outcome = granted.isPresent() ? Outcome.GRANTED : Outcome.BUSY;
        } catch (ExecutionException thrown) {
            assertThat(thrown.getCause()).as(this::told).isInstanceOf(IllegalStateException.class);
            outcome = Outcome.THROWS;
        }
        story.add("    " + outcome + granted.map(handle -> " " + handle.token()).orElse(""));
        seen.merge(outcome, 1, Integer::sum);
        assertThat(outcome).as(this::told).isIn(model.outcomes(thread, scope));
        granted.map(handle -> new Hold(thread, scope, handle)).ifPresent(hold -> {
            checkToken(model, hold);
            model.add(hold);
        });
    }

    private void checkToken(Model model, Hold hold) {
        long token = hold.handle.token();
        boolean reentry = model.isReentry(hold.thread, hold.scope);
        if (reentry) {
            assertThat(token).as(this::told).isIn(model.tokens(earlier -> earlier.thread == hold.thread));
        }
        assertThat(model.tokens(earlier ->
                        Model.conflict(earlier.scope, hold.scope) && !(reentry && earlier.thread == hold.thread)))
                .as(this::told)
                .allMatch(earlier -> earlier < token);
    }

    private void close(Model model, Hold hold) throws Exception {
        story.add("thread " + hold.thread + " closes " + hold.scope);
        assertThatCode(() -> threads.get(hold.thread).submit(hold.handle::close).get())
                .as(this::told)
                .doesNotThrowAnyException();
        model.remove(hold);
        assertThat(model.open()).as(this::told).allMatch(other -> other.handle.isHeld());
    }

    private String told() {
        return String.join("\n", story);
    }

    private LockClient connect() {
        return LockClient.builder(
                        JedisBackend.connect(Topology.single(server.uri()).withCommandTimeout(Duration.ofSeconds(20))))
                .closeGrace(Duration.ZERO)
                .build();
    }
}
