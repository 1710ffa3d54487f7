package io.holdfast.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.holdfast.Topology;
import io.holdfast.testkit.RedisServer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LockObservationsTest extends OnRedis {
    private final ObservationRegistry registry = ObservationRegistry.create();
    private final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();
    private LockClient locks;

    @BeforeEach
    void observe() {
        handle(new AtStop(stopped::add));
        locks = observed(redis);
    }

    @Test
    void waitAndHoldAreChildrenOfTheCallerAndTheWorkIsAChildOfTheHold() throws Exception {
        Observation.createNotStarted("request", registry)
                .observeChecked(() -> locks.lock(LockPath.of("stock", "north")).withLock(SOON, () -> {
                    locks.lock(LockPath.of("stock", "north"))
                            .tryAcquire()
                            .orElseThrow()
                            .close();
                    Observation.start("query", registry).stop();
                }));

        assertThat(seen())
                .containsExactly(
                        "holdfast.wait acquired < request",
                        "query < holdfast.hold",
                        "holdfast.hold released < request",
                        "request");
        assertThat(stopped.get(2).getHighCardinalityKeyValue("lock.name").getValue())
                .isEqualTo("stock/north");
        assertThat(registry.getCurrentObservation()).isNull();
    }

    @Test
    void asynchronousCallKeepsTheParentThatItWasMadeIn() throws Exception {
        LockHandle blocker = connect().lock("a").acquire(SOON);
        CompletableFuture<LockHandle> call = Observation.createNotStarted("request", registry)
                .observe(() -> locks.lock("a").acquireAsync(SOON));

        blocker.close();
        call.thenCompose(LockHandle::closeAsync).get();

        assertThat(seen())
                .containsExactly("request", "holdfast.wait acquired < request", "holdfast.hold released < request");
    }

    @Test
    void handlesThatAreClosedOutOfOrderLeaveNoScope() throws Exception {
        LockHandle first = locks.lock("a").acquire(SOON);
        LockHandle second = locks.lock("b").acquire(SOON);

        first.close();
        second.close();

        assertThat(seen()).hasSize(4).endsWith("holdfast.hold released < holdfast.wait");
        assertThat(registry.getCurrentObservation()).isNull();
    }

    @Test
    void everyEndOfAWaitStopsItsObservation() throws Exception {
        long token = connect().lock("a").acquire(SOON).token();

        assertThat(locks.lock("a").tryAcquire()).isEmpty();
        locks.lock("a").acquireAsync(SOON).cancel(false);
        eventually(() -> assertThat(stopped).hasSize(2));
        LockClient stranded;
        try (RedisServer gone = RedisServer.start()) {
            stranded = observed(gone);
        }
        assertThatThrownBy(stranded.lock("a")::tryAcquire).isInstanceOf(LockUnavailableException.class);

        assertThat(seen()).containsExactly("holdfast.wait timeout", "holdfast.wait withdrawn", "holdfast.wait failed");
        assertThat(stopped.get(0).getHighCardinalityKeyValue("lock.holder").getValue())
                .contains("token " + token);
        assertThat(stopped.get(0).getError()).isNull();
        assertThat(stopped.get(2).getError()).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void lossEndsTheHoldOnceWithOrWithoutAClose() throws Exception {
        LockHandle held = locks.lock("a", LockOptions.defaults().withLease(Lease.fixed(Duration.ofSeconds(1))))
                .acquire(SOON);

        eventually(() -> assertThat(stopped).hasSize(2));
        assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);

        assertThat(seen()).containsExactly("holdfast.wait acquired", "holdfast.hold lost < holdfast.wait");
        assertThat(stopped.get(1).getError()).isInstanceOf(LockLostException.class);
    }

    @Test
    void disabledHoldLeavesTheWorkAChildOfTheCaller() throws Exception {
        registry.observationConfig().observationPredicate((name, context) -> !name.startsWith("holdfast"));

        Observation.createNotStarted("request", registry)
                .observeChecked(() -> locks.lock("a")
                        .withLock(
                                SOON, () -> Observation.start("query", registry).stop()));

        assertThat(seen()).containsExactly("query < request", "request");
    }

    @Test
    void handlerThatThrowsFailsNoCallAndLeaksNoLock() throws Exception {
        handle(new AtStop(context -> {
            throw new IllegalStateException("planted");
        }));

        assertThat(locks.lock("a").withLock(SOON, () -> "done")).isEqualTo("done");

        assertThat(locks.inspect("a")).isEmpty();
    }

    @Test
    void itsMetersStandBesideTheClientsOwnAndNameNoLock() throws Exception {
        PrometheusMeterRegistry meters =
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
        handle(new DefaultMeterObservationHandler(meters));
        LockMetrics.of(locks).bindTo(meters);

        locks.lock("secret-name").acquire(SOON).close();

        eventually(() -> assertThat(meters.scrape())
                .contains(
                        "holdfast_hold_seconds_count{error=\"none\",outcome=\"released\"} 1",
                        "holdfast_wait_seconds_count{error=\"none\",outcome=\"acquired\"} 1",
                        "holdfast_lock_hold_seconds_count{group=\"other\"} 1")
                .doesNotContain("secret-name"));
    }

    @Test
    void holdThatIsMeantToLastIsCountedButIsNotTheOldest() throws Exception {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        LockMetrics.of(locks).bindTo(meters);

        locks.lock("leader", LockOptions.defaults().withLongHoldThreshold(ChronoUnit.FOREVER.getDuration()))
                .acquire(SOON);

        assertThat(meters.get("holdfast.lock.held").gauge().value()).isOne();
        assertThat(meters.get("holdfast.lock.oldest.hold").timeGauge().value()).isZero();
    }

    private LockClient observed(RedisServer server) {
        return connect(
                Topology.single(server.uri()).withRecoveryGrace(Duration.ZERO),
                builder -> builder.observer(LockObservations.of(registry)));
    }

    private void handle(ObservationHandler<Observation.Context> handler) {
        registry.observationConfig().observationHandler(handler);
    }

    /** Each as "name outcome < parent". */
    private List<String> seen() {
        return stopped.stream()
                .map(context -> {
                    var outcome = context.getLowCardinalityKeyValue("outcome");
                    var parent = context.getParentObservation();
                    return context.getName()
                            + (outcome == null ? "" : " " + outcome.getValue())
                            + (parent == null
                                    ? ""
                                    : " < " + parent.getContextView().getName());
                })
                .toList();
    }

    private record AtStop(Consumer<Observation.Context> action) implements ObservationHandler<Observation.Context> {
        @Override
        public void onStop(Observation.Context context) {
            action.accept(context);
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }
    }
}
