package io.holdfast.chaos.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockInfo;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import io.holdfast.testkit.Layout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoakTest {
    private static final SoakPlan SHORT =
            new SoakPlan(3, Duration.ofSeconds(2), List.of("jedis"), List.of(Layout.SINGLE));

    @TempDir
    Path histories;

    @Test
    void catchesALockThatExcludesOnlyItsOwnThreads() throws Exception {
        SoakSummary summary = Soak.run(SHORT, UnsafeWorker.class, histories, line -> {});

        assertThat(summary.passed()).isFalse();
        assertThat(summary.violations()).isPositive();
        assertThat(summary.failures()).anyMatch(line -> line.contains("both held the lock"));
        assertThat(histories.resolve(summary.rounds().get(0).histories()))
                .isDirectoryContaining("glob:**/jedis-0.0.jsonl");
    }

    @Test
    void failsWithoutAViolationIfTheClientsCannotStart() throws Exception {
        SoakSummary summary = Soak.run(SHORT, NoMain.class, histories, line -> {});

        assertThat(summary.passed()).isFalse();
        assertThat(summary.violations()).isZero();
        assertThat(summary.failures()).singleElement().asString().contains("cut short");
    }

    @Test
    void theSeedDecidesTheFaults() {
        assertThat(faultsOf(7)).isEqualTo(faultsOf(7)).isNotEqualTo(faultsOf(8));
    }

    @Test
    void theTopologiesShareTheTime() {
        List<RoundPlan> rounds = halfAnHour(7).rounds();

        for (Layout layout : Layout.values()) {
            assertThat(rounds.stream()
                            .filter(round -> round.layout() == layout)
                            .mapToLong(RoundPlan::millis)
                            .sum())
                    .isEqualTo(Duration.ofMinutes(30).toMillis() / Layout.values().length);
        }
    }

    private static SoakPlan halfAnHour(long seed) {
        return new SoakPlan(seed, Duration.ofMinutes(30), List.of(), List.of());
    }

    private static List<?> faultsOf(long seed) {
        return halfAnHour(seed).rounds().stream()
                .map(round -> List.of(round.serverTrack(), round.clientTrack(0)))
                .toList();
    }

    static final class NoMain {}

    static final class UnsafeWorker {
        public static void main(String[] arguments) {
            Worker.serve(assignment -> new OwnKeys(
                    assignment.backend().connect(assignment.settings().topology()), UUID.randomUUID() + ":"));
        }
    }

    private record OwnKeys(LockBackend real, String prefix) implements LockBackend {
        @Override
        public Ticket begin(LockRequest request, TicketListener listener) {
            return real.begin(request.withKey(new LockKey(prefix, request.key().path())), listener);
        }

        @Override
        public void check(LockRequest request) {
            real.check(request);
        }

        @Override
        public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
            return real.inspect(key);
        }

        @Override
        public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
            return real.forceRelease(key, token);
        }

        @Override
        public Duration commandTimeout() {
            return real.commandTimeout();
        }

        @Override
        public void close() {
            real.close();
        }
    }
}
