package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The largest {@code lockAll}, on backends that cannot answer a thousand requests at once. */
class ThousandNamesTest {
    private static final List<String> NAMES =
            IntStream.range(1000, 2000).mapToObj(String::valueOf).toList();
    private static final LockOptions DEFAULTS = LockOptions.defaults();
    private static final Duration NEAR = Duration.ofMillis(1);
    private static final Duration SLOW = Duration.ofMillis(4);
    private static final Duration FAST = Duration.ofNanos(20_000);

    private final ManualScheduler clock = new ManualScheduler();
    private SlowBackend backend;
    private Engine client;

    @Test
    void aSlowClientTakesAndReleasesThemAndKeepsItsOtherLocks() {
        connect(NEAR, SLOW);
        LockHandle other = holdAnother();
        CompletableFuture<LockHandle> asked = askAll(60, DEFAULTS);

        clock.advance(10_000);

        assertThat(asked).isCompleted();
        assertThat(backend.held).hasSize(1001);
        CompletableFuture<Void> closed = asked.join().closeAsync();
        clock.advance(10_000);
        assertThat(closed).isCompleted();
        assertThat(backend.held).containsOnlyKeys("other");
        assertThat(backend.timeouts).isZero();
        assertThat(other.isHeld()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1000", "1040", "1900"})
    void aSlowClientOutwaitsABusyNameUnderBriefLeasesAlone(String busy) {
        connect(NEAR, SLOW);
        LockHandle other = holdAnother();
        backend.taken.add(busy);
        CompletableFuture<LockHandle> asked = askAll(60, DEFAULTS.withFair(true));

        clock.advance(12_000);
        assertThat(backend.held.values()).allMatch(lease -> lease.toSeconds() <= 3);
        backend.taken.clear();
        clock.advance(12_000);

        assertThat(asked).isCompleted();
        assertThat(asked.join().isHeld()).isTrue();
        assertThat(backend.timeouts).isZero();
        assertThat(other.isHeld()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1, 20, 0", "300, 20, 0", "1, 500, 0", "1, 20, 600"})
    void aFairCallKeepsEveryEarlierNameIfTheyCanBeRenewed(int roundTripMillis, int microsEach, int stallMillis) {
        connect(Duration.ofMillis(roundTripMillis), Duration.ofNanos(microsEach * 1000L));
        backend.taken.add("1900");
        askAll(60, DEFAULTS.withFair(true));
        backend.stall(Duration.ofMillis(stallMillis));

        clock.advance(8000);

        assertThat(backend.held).hasSize(900);
        assertThat(backend.held.values()).containsOnly(Duration.ofMillis(2500));
    }

    @ParameterizedTest
    @CsvSource({"700, 300", "700, 600", "700, 850", "700, 870", "2000, 270", "4000, 140", "4000, 149", "4000, 150"})
    void aCallComesToRestAtItsBusyNameWhereverThatIs(int microsEach, int busy) {
        connect(NEAR, Duration.ofNanos(microsEach * 1000L));
        backend.taken.add(NAMES.get(busy));
        CompletableFuture<LockHandle> asked = askAll(20, DEFAULTS);
        clock.advance(10_000);
        int settled = backend.requests;

        clock.advance(11_000);

        assertThat(backend.requests - settled).as("polls of one name").isLessThan(50);
        assertThatThrownBy(() -> asked.getNow(null)).hasCauseInstanceOf(LockTimeoutException.class);
    }

    /** Two calls that gave it up could swap their busy names for ever. */
    @ParameterizedTest
    @ValueSource(strings = {"1040", "1300"})
    void aSlowCallKeepsANameThatItHasWaitedForWhileItWaitsForALaterOne(String earlier) {
        connect(NEAR, SLOW);
        backend.taken.addAll(List.of(earlier, "1400"));
        CompletableFuture<LockHandle> asked = askAll(60, DEFAULTS.withFair(true));
        clock.advance(5000);

        backend.taken.remove(earlier);
        clock.advance(10_000);

        assertThat(backend.held).isEqualTo(Map.of(earlier, Duration.ofMillis(2500)));
        backend.taken.clear();
        clock.advance(12_000);
        assertThat(asked).isCompleted();
        assertThat(backend.held.values())
                .hasSize(1000)
                .containsOnly(DEFAULTS.lease().duration());
    }

    @ParameterizedTest
    @ValueSource(ints = {31, 32, 40})
    void aSlowCallKeepsTheNameThatItLastWaitedForHoweverManyWereBusyBefore(int busyBefore) {
        connect(NEAR, SLOW);
        backend.taken.addAll(NAMES.subList(0, busyBefore));
        backend.taken.addAll(List.of("1300", "1400"));
        CompletableFuture<LockHandle> asked = askAll(600, DEFAULTS.withFair(true));
        for (String name : NAMES.subList(0, busyBefore)) {
            clock.advance(1000);
            backend.taken.remove(name);
        }
        clock.advance(8000);

        backend.taken.remove("1300");
        clock.advance(10_000);

        assertThat(backend.held).containsKey("1300").hasSizeLessThanOrEqualTo(BatchSizer.LEAST);
        assertThat(backend.held.values()).containsOnly(Duration.ofMillis(2500));
        backend.taken.clear();
        clock.advance(12_000);
        assertThat(asked).isCompleted();
        assertThat(backend.held.values())
                .hasSize(1000)
                .containsOnly(DEFAULTS.lease().duration());
    }

    @ParameterizedTest
    @CsvSource({
        "4, 400, 6, true",
        "8, 1000, 30, false",
        "8, 1000, 30, true",
        "12, 1000, 60, false",
        "12, 1000, 60, true"
    })
    void aLeaseIsLongEnoughIfAllNamesCanBeRenewedInAThirdOfIt(
            int millisEach, int count, int leaseSeconds, boolean firstIsBusy) {
        connect(NEAR, Duration.ofMillis(millisEach));
        backend.taken.add(firstIsBusy ? "1000" : "other");
        CompletableFuture<LockHandle> asked = client.lockAll(
                        NAMES.subList(0, count), DEFAULTS.withLease(Lease.renewing(Duration.ofSeconds(leaseSeconds))))
                .acquireAsync(Duration.ofSeconds(60));
        clock.advance(100);

        backend.taken.clear();
        clock.advance(5L * count * millisEach);

        assertThat(asked).isCompleted();
        assertThat(asked.join().isHeld()).isTrue();
        assertThat(backend.timeouts).isZero();
    }

    @ParameterizedTest
    @CsvSource({"200, 0", "300, 0", "400, 60", "600, 60"})
    void oneDistantMasterIsNotTakenForASlowClient(int roundTripMillis, int waitSeconds) {
        connect(NEAR, FAST);
        IntStream.range(0, 333)
                .forEach(at -> backend.distant.put(NAMES.get(3 * at + 1), Duration.ofMillis(roundTripMillis)));
        CompletableFuture<LockHandle> asked = askAll(waitSeconds, DEFAULTS);

        clock.advance(10L * roundTripMillis);

        assertThat(asked).isCompleted();
        asked.join().closeAsync();
        clock.advance(2L * roundTripMillis);
        assertThat(backend.held).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 300, 350, 600})
    void aDistantClientTakesThemWithoutAWait(int roundTripMillis) {
        connect(Duration.ofMillis(roundTripMillis), FAST);
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS);

        clock.advance(2000);

        assertThat(asked).isCompleted();
    }

    @Test
    void aDistantClientThatIsSomewhatSlowHasReleasedThemWhenTheCloseEnds() {
        connect(Duration.ofMillis(300), Duration.ofMillis(1));
        CompletableFuture<LockHandle> asked = askAll(60, DEFAULTS);
        clock.advance(8000);

        CompletableFuture<Void> closed = asked.getNow(null).closeAsync();
        clock.advance(1900);

        assertThat(closed).isCompleted();
        assertThat(backend.held).isEmpty();
    }

    @Test
    void aRefusalInsideTheClientIsNotTakenForTheRoundTrip() {
        connect(Duration.ofMillis(450), FAST);
        CompletableFuture<LockHandle> first = client.lock("1000").acquireAsync(Duration.ZERO);
        clock.advance(500);
        CompletableFuture<LockHandle> asked = askAll(60, DEFAULTS);

        first.getNow(null).closeAsync();
        clock.advance(7000);

        assertThat(asked).isCompleted();
    }

    @Test
    void aWaitThatIsTooShortForThemAllSaysSoAndLeavesNothing() {
        connect(NEAR, SLOW);
        CompletableFuture<LockHandle> asked = askAll(0, DEFAULTS);

        clock.advance(6000);

        assertThatThrownBy(() -> asked.getNow(null)).hasMessageContaining("too little time for its 1000 names");
        assertThat(backend.held).isEmpty();
        assertThat(backend.timeouts).isZero();
    }

    private void connect(Duration roundTrip, Duration eachRequest) {
        backend = new SlowBackend(clock, roundTrip, eachRequest);
        client = Rig.engine(backend, clock);
    }

    private LockHandle holdAnother() {
        CompletableFuture<LockHandle> asked = client.lock(
                        "other", DEFAULTS.withLease(Lease.renewing(Duration.ofSeconds(3))))
                .acquireAsync(Duration.ZERO);
        clock.advance(100);
        return asked.getNow(null);
    }

    private CompletableFuture<LockHandle> askAll(int waitSeconds, LockOptions options) {
        return client.lockAll(NAMES, options).acquireAsync(Duration.ofSeconds(waitSeconds));
    }
}
