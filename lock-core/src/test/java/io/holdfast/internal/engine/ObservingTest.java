package io.holdfast.internal.engine;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.HoldInfo;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The list of current holds, and the report of a long one. */
class ObservingTest {
    private static final LockOptions WATCHED = LockOptions.defaults().withLongHoldThreshold(ofMillis(1000));

    private final Rig rig = new Rig();
    private final List<HoldInfo> reports = new ArrayList<>();
    private final LockListener listener = new LockListener() {
        @Override
        public void onLongHold(HoldInfo hold) {
            reports.add(hold);
        }
    };

    enum Kind {
        PLAIN,
        FIXED,
        FAIR,
        READ,
        PATH,
        READ_PATH,
        ALL;

        DistributedLock of(LockClient client) {
            return switch (this) {
                case PLAIN -> client.lock("a", WATCHED);
                case FIXED -> client.lock("a", WATCHED.withLease(Lease.fixed(Duration.ofMinutes(1))));
                case FAIR -> client.lock("a", WATCHED.withFair(true));
                case READ -> client.readWriteLock("a", WATCHED).read();
                case PATH -> client.lock(LockPath.of("a", "b", "c"), WATCHED);
                case READ_PATH ->
                    client.readWriteLock(LockPath.of("a", "b"), WATCHED).read();
                case ALL -> client.lockAll(List.of("a", "b", "c"), WATCHED);
            };
        }
    }

    @BeforeEach
    void listenAndGrantAtOnce() {
        rig.client.addListener(listener);
        rig.backend.grantsFrom = 100;
    }

    @ParameterizedTest
    @EnumSource
    void aLongHoldIsReportedOnceAtItsThresholdAndStaysHeld(Kind kind) {
        LockHandle held = take(kind.of(rig.client));

        rig.clock.advance(999);
        assertThat(reports).isEmpty();
        rig.clock.advance(1);
        assertThat(reports).hasSize(1);
        rig.clock.advance(15_000);

        assertThat(reports).singleElement().satisfies(report -> {
            assertThat(report.name()).isEqualTo(held.name());
            assertThat(report.token()).isEqualTo(held.token());
            assertThat(report.age()).isEqualTo(ofMillis(1000));
            assertThat(report.thread()).isSameAs(Thread.currentThread());
            assertThat(report.isThreadOwned()).isTrue();
        });
        assertThat(held.isHeld()).isTrue();
        held.close();
        assertThat(rig.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aHoldThatEndsInTimeIsNeitherReportedNorListed(Kind kind) {
        LockHandle held = take(kind.of(rig.client));
        rig.clock.advance(999);
        held.close();
        rig.clock.advance(5000);

        assertThat(reports).isEmpty();
        assertThat(holds()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aReentryCarriesTheHoldOnAfterItsFirstHandleIsClosed(Kind kind) {
        LockHandle first = take(kind.of(rig.client));
        rig.clock.advance(600);
        LockHandle second = take(kind.of(rig.client));
        assertThat(holds()).containsExactly(first.name() + " 600");

        first.close();
        rig.clock.advance(2000);

        assertThat(holds()).containsExactly(first.name() + " 2600");
        assertThat(reports).map(HoldInfo::age).containsExactly(ofMillis(1000));
        second.close();
        assertThat(holds()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anAsynchronousHoldNamesTheThreadThatAskedAndCountsFromItsGrant(Kind kind) throws Exception {
        rig.backend.grantsFrom = 0;
        Thread asker = new Thread(() -> kind.of(rig.client).acquireAsync(Duration.ofSeconds(5)));
        asker.start();
        asker.join();
        rig.clock.advance(300);
        for (int index = 0; index < rig.backend.tickets.size(); index++) {
            assertThat(holds()).isEmpty();
            rig.backend.tickets.get(index).grant(100);
        }

        rig.clock.advance(1000);

        assertThat(reports).singleElement().satisfies(report -> {
            assertThat(report.age()).isEqualTo(ofMillis(1000));
            assertThat(report.thread()).isSameAs(asker);
            assertThat(report.isThreadOwned()).isFalse();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aHoldThatRanOutInAPauseIsNotListed(Kind kind) {
        take(kind.of(rig.client));
        rig.clock.pause(61_000);

        assertThat(holds()).isEmpty();
    }

    @Test
    void aPassedLockHasTheAgeAndThresholdOfItsNewHolder() {
        LockHandle first =
                rig.ask(0, WATCHED.withLongHoldThreshold(ofMillis(10))).join();
        CompletableFuture<LockHandle> next = rig.ask(5000, WATCHED);
        rig.clock.advance(5);
        assertThat(holds()).containsExactly("stock 5");
        first.close();

        rig.clock.advance(999);
        rig.ticket().extension.complete(Possession.HELD);
        assertThat(holds()).containsExactly("stock 999");
        assertThat(reports).isEmpty();
        rig.clock.advance(1);

        assertThat(rig.backend.tickets).hasSize(1);
        assertThat(reports).map(HoldInfo::token).containsExactly(next.join().token());
    }

    @Test
    void eachReaderIsListedAndTheOldestComesFirst() {
        for (int reader = 0; reader < 3; reader++) {
            Kind.READ.of(rig.client).acquireAsync(Duration.ZERO);
            rig.clock.advance(100);
        }

        assertThat(holds()).containsExactly("a 300", "a 200", "a 100");
    }

    @Test
    void aParentThatRemainsOnlyForItsChildNoLongerCounts() {
        LockHandle parent = take(rig.client.lock("a", WATCHED));
        rig.clock.advance(600);
        take(rig.client.lock(LockPath.of("a", "b"), WATCHED));
        assertThat(holds()).containsExactly("a 600", "a/b 0");

        parent.close();
        rig.clock.advance(1000);

        assertThat(holds()).containsExactly("a/b 1000");
        assertThat(reports).map(HoldInfo::name).containsExactly("a/b");
    }

    @Test
    void aPathDoesNotLiveOnInAnAncestorThatItSharedWithAnother() {
        LockHandle first = take(rig.client.lock(LockPath.of("a", "x"), WATCHED));
        rig.clock.advance(600);
        take(rig.client.lock(LockPath.of("a", "y"), WATCHED));
        first.close();

        assertThat(holds()).containsExactly("a/y 0");
    }

    @Test
    void aThresholdCostsAShortHoldNoAlarmOfItsOwn() {
        take(rig.client.lock("a")).close();
        assertThat(rig.clock.alarmsEverSet()).isEqualTo(1);

        take(rig.client.lock("a", WATCHED)).close();
        assertThat(rig.clock.alarmsEverSet()).isEqualTo(2);
    }

    @Test
    void withoutAThresholdAHoldIsListedButNotReported() {
        take(rig.client.lock("a"));
        rig.clock.advance(20_000);

        assertThat(holds()).containsExactly("a 20000");
        assertThat(reports).isEmpty();
    }

    @Test
    void aRemovedListenerHearsNothing() {
        take(Kind.PLAIN.of(rig.client));
        rig.client.removeListener(listener);
        rig.clock.advance(1000);

        assertThat(reports).isEmpty();
    }

    @Test
    void aClosedClientHoldsNothing() {
        take(Kind.ALL.of(rig.client));
        rig.client.close();

        assertThat(holds()).isEmpty();
    }

    @Test
    void theThresholdIsPositiveAndOutlastsOtherOptions() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WATCHED.withLongHoldThreshold(Duration.ZERO))
                .withMessage("The long-hold threshold must be positive, but is PT0S.");
        assertThat(WATCHED).isNotEqualTo(LockOptions.defaults());
        assertThat(WATCHED.withMaxHold(ofMillis(50)).withReentrant(false).longHoldThreshold())
                .contains(ofMillis(1000));
    }

    private static LockHandle take(DistributedLock lock) {
        return lock.tryAcquire().orElseThrow();
    }

    private List<String> holds() {
        return rig.client.holds().stream()
                .map(hold -> hold.name() + " " + hold.age().toMillis())
                .toList();
    }
}
