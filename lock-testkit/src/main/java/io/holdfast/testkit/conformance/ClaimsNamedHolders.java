package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockHolder;
import io.holdfast.LockInfo;
import io.holdfast.LockTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Add this if refusals name a holder, and the backend stores the thread and trace that {@link io.holdfast.spi.Ticket#describe} gives. */
public interface ClaimsNamedHolders {
    @Promise
    default void timeoutNamesTheLockAndItsHolder(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle held = alice.lock(NAME, NON_REENTRANT).acquire(SOON);
        String process = alice.holds().get(0).holder();

        for (LockClient asker : List.of(fixture.client(), alice)) {
            DistributedLock lock = asker.lock(NAME, NON_REENTRANT);
            for (Duration wait : List.of(Duration.ZERO, SHORT_WAIT)) {
                for (LockTimeoutException timeout :
                        List.of(timeoutOf(lock, wait), timeoutOf(lock.acquireAsync(wait)))) {
                    assertThat(timeout.name()).isEqualTo(NAME);
                    assertThat(timeout.busyName()).isEqualTo(NAME);
                    assertThat(timeout.waited()).isEqualTo(wait);
                    assertThat(timeout.holder()).map(LockHolder::token).contains(held.token());
                    assertThat(timeout.holder()).map(LockHolder::process).contains(process);
                    assertThat(timeout).hasMessageContainingAll(NAME, process, "token " + held.token());
                }
            }
        }
    }

    @EachKind
    default void timeoutNamesTheBusyKeyAndItsHolder(Fixture fixture, TestedKind kind) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        try (LockHandle plain = alice.lock(NAME, NON_REENTRANT).acquire(SOON)) {
            for (LockClient asker : List.of(bob, alice)) {
                DistributedLock lock = kind.lock(asker, NON_REENTRANT);
                for (Duration wait : List.of(Duration.ZERO, SHORT_WAIT)) {
                    LockTimeoutException timeout = timeoutOf(lock, wait);

                    assertThat(timeout.name()).isEqualTo(lock.name());
                    assertThat(timeout.busyName()).isEqualTo(NAME);
                    assertThat(timeout.holder()).map(LockHolder::token).contains(plain.token());
                    assertThat(timeout).hasMessageContainingAll(lock.name(), '"' + NAME + '"');
                }
            }
        }
        LockHandle held = kind.lock(alice, NON_REENTRANT).acquire(SOON);

        eventually(() -> assertThat(timeoutOf(bob.lock(NAME), SHORT_WAIT).holder())
                .map(LockHolder::token)
                .contains(held.token()));
    }

    /** Of one client's readers only the oldest asks Redis again, so the others' own refusals are old. */
    @Slow
    @Promise
    default void timeoutNamesThePresentHolderAndNotTheOneThatFirstRefusedIt(Fixture fixture) throws Exception {
        LockHandle first = fixture.client().lock(NAME, NON_REENTRANT).acquire(SOON);
        LockClient bob = fixture.client();
        CompletableFuture<LockHandle> next = fixture.waiterOn(fixture.link(), NAME);
        DistributedLock lock =
                TestedKind.FAIR.isClaimedBy(getClass()) ? TestedKind.FAIR.lock(bob, NON_REENTRANT) : bob.lock(NAME);
        List<CompletableFuture<LockHandle>> late = new ArrayList<>();
        for (int call = 0; call < 3; call++) {
            late.add(lock.acquireAsync(SAFE_LEASE.plus(SHORT_LEASE)));
        }
        until("they wait too", () -> bob.inspect(NAME).orElseThrow().waiters() > 1);

        first.close();
        LockHandle second = resultOf(CompletableFuture.anyOf(next, late.get(0)).thenApply(LockHandle.class::cast));

        for (CompletableFuture<LockHandle> call : late.subList(1, late.size())) {
            assertThat(timeoutOf(call).holder()).map(LockHolder::token).contains(second.token());
        }
    }

    @EachKind
    default void holdThatHasLastedShowsItsThreadAndTrace(Fixture fixture, TestedKind kind) throws Exception {
        LockClient alice = fixture.client(builder -> builder.traceIds(() -> "4bf92f3577b34da6"));
        LockClient bob = fixture.client();

        LockHandle held = acquireOn(fixture, "checkout-7", kind.lock(alice, NON_REENTRANT));

        eventually(() -> assertThat(bob.inspect(NAME).flatMap(LockInfo::thread)).contains("checkout-7"));
        assertThat(bob.inspect(NAME).flatMap(LockInfo::traceId)).contains("4bf92f3577b34da6");
        assertThat(bob.inspect(NAME))
                .map(LockInfo::holder)
                .contains(alice.holds().get(0).holder());
        eventually(() -> assertThat(timeoutOf(bob.lock(NAME), Duration.ZERO))
                .hasMessageContaining("thread \"checkout-7\", trace \"4bf92f3577b34da6\""));
        held.close();
    }

    @Promise
    default void lockThatWasPassedInsideTheClientShowsTheThreadThatHasItNow(Fixture fixture) throws Exception {
        LockClient alice = fixture.client(
                builder -> builder.traceIds(() -> Thread.currentThread().getName() + "-trace"));
        LockHandle blocker = fixture.client().lock(NAME, NON_REENTRANT).acquire(SOON);
        DistributedLock lock = alice.lock(NAME, NON_REENTRANT);
        CompletableFuture<Void> brief = askOn(fixture, "brief", lock).thenAccept(LockHandle::close);
        CompletableFuture<LockHandle> lasting = askOn(fixture, "lasting", lock);

        blocker.close();

        resultOf(brief.thenApply(closed -> true));
        LockHandle held = resultOf(lasting);
        assertThat(timeoutOf(lock, Duration.ZERO).holder().flatMap(LockHolder::thread))
                .contains("lasting");
        eventually(
                () -> assertThat(alice.inspect(NAME).flatMap(LockInfo::thread)).contains("lasting"));
        assertThat(alice.inspect(NAME).flatMap(LockInfo::traceId)).contains("lasting-trace");
        held.close();
    }

    @Promise
    default void threadAndTraceStayTextAreBoundedAndLengthenNoLease(Fixture fixture) throws Exception {
        String odd = "a b\n\u001b[2J trace=x %zz+\u00ff\ud83d\ude00\"]] ";
        LockClient alice = fixture.client(builder -> builder.traceIds(() -> odd + "t".repeat(10_000)));
        LockClient bob = fixture.client();
        int room = 100 - odd.codePointCount(0, odd.length());

        LockHandle held = acquireOn(
                fixture, odd + "n".repeat(10_000), alice.lock(NAME, fixed(LONG).withReentrant(false)));
        letPass(SHORT_LEASE);

        eventually(() -> assertThat(bob.inspect(NAME).flatMap(LockInfo::thread)).contains(odd + "n".repeat(room)));
        LockInfo info = bob.inspect(NAME).orElseThrow();
        assertThat(info.traceId()).contains(odd + "t".repeat(room));
        assertThat(info.remaining()).isLessThan(LONG.minus(SHORT_WAIT));
        assertThat(info + timeoutOf(bob.lock(NAME), Duration.ZERO).getMessage()).doesNotContain("\n", "\u001b");
        held.close();
    }

    private static LockHandle acquireOn(Fixture fixture, String thread, DistributedLock lock) throws Exception {
        return resultOf(askOn(fixture, thread, lock));
    }

    private static CompletableFuture<LockHandle> askOn(Fixture fixture, String thread, DistributedLock lock)
            throws Exception {
        return fixture.inThread(() -> {
                    Thread.currentThread().setName(thread);
                    return lock.acquireAsync(SOON);
                })
                .result();
    }

    private static LockTimeoutException timeoutOf(DistributedLock lock, Duration wait) {
        LockTimeoutException timeout = catchThrowableOfType(LockTimeoutException.class, () -> lock.acquire(wait));
        assertThat(timeout).as("the timeout of %s", lock).isNotNull();
        return timeout;
    }

    private static LockTimeoutException timeoutOf(CompletableFuture<LockHandle> call) throws InterruptedException {
        Throwable failure = failureOf(call);
        assertThat(failure).isInstanceOf(LockTimeoutException.class);
        return (LockTimeoutException) failure;
    }
}
