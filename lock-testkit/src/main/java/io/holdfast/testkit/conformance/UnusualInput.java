package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Any valid name is only a name, and what is not valid is refused at the call. */
interface UnusualInput {
    @Promise
    default void oddNamesAreLocksOfTheirOwn(Stage stage) throws Exception {
        OddNames.assertEachIsALockOfItsOwn(stage);
    }

    @Promise
    default void badInputIsRefusedBeforeAnythingIsSent(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.client(wire.topology());
        LockHandle held = alice.lock(NAME, fixed(LONG)).acquire(SOON);
        DistributedLock lock = alice.lock("other");
        Duration negative = Duration.ofNanos(-1);
        wire.awaitSilenceAbout("", MOMENT);
        long before = wire.requestsAbout("");

        Map<String, String> badNames =
                Map.of("", "empty", "x".repeat(1025), "too long", "é".repeat(513), "too long", "a\ud800", "Unicode");
        badNames.forEach((name, cause) -> {
            assertRefused(cause, () -> alice.lock(name));
            assertRefused(cause, () -> alice.inspect(name));
            assertRefused(cause, () -> alice.forceRelease(name, 1));
        });
        assertRefused("negative", () -> lock.acquire(negative));
        assertRefused("negative", () -> lock.tryAcquire(negative));
        assertRefused("negative", () -> lock.acquireAsync(negative).join());
        assertRefused("negative", () -> lock.withLock(negative, LockHandle::token));
        assertRefused("negative", () -> alice.lock(NAME).acquire(negative));
        for (Duration lease : List.of(negative, Duration.ofMillis(9), ChronoUnit.FOREVER.getDuration())) {
            assertRefused("lease", () -> alice.lock(NAME, fixed(lease)));
            assertRefused("lease", () -> held.extend(lease));
        }

        assertThat(wire.requestsAbout("")).isEqualTo(before);
        assertThat(held.isHeld()).isTrue();
        assertThat(stage.redis().ttl(NAME)).isBetween(SOON, LONG);
    }

    @Promise
    default void endlessWaitAndEndlessMaximumHoldDoNotOverflow(Stage stage) throws Exception {
        Duration forever = ChronoUnit.FOREVER.getDuration();
        stage.redis().plantForeignHolder(NAME);
        DistributedLock lock = stage.client().lock(NAME, PORTABLE.withMaxHold(forever));

        Worker<LockHandle> waiter = stage.inThread(() -> lock.acquire(forever)).awaitParked();
        throughout(MOMENT, () -> assertThat(waiter.isDone()).isFalse());
        stage.redis().delete(NAME);

        throughout(MOMENT, waiter.result()::ensureHeld);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Promise
    default void nameCannotForgeALineInAMessage(Stage stage) {
        String name = "first\r\nERROR second\u001b[2J";
        stage.redis().plantForeignHolder(name);

        assertThatThrownBy(() -> stage.client().lock(name).acquire(MOMENT))
                .isInstanceOf(LockTimeoutException.class)
                .hasMessageContaining("first")
                .hasMessageNotContainingAny("\r", "\n", "\u001b");
    }

    private static void assertRefused(String cause, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }
}
