package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One client's locks of every kind that the backend claims, and a rival that waits for each. On a cluster all are on the
 * master of {@link TestValues#NAME}, so that one fault tests them all.
 */
final class HeldLocks {
    /** The name is that of the plain lock which the handle keeps out. */
    private record Held(String name, LockHandle handle, LossRecorder losses, CompletableFuture<LockHandle> waiter) {}

    private final RedisFixture fixture;
    private final LockClient rival;
    private final List<Held> locks = new ArrayList<>();
    private final List<LockHandle> secondPermits = new ArrayList<>();
    private final String unawaited;
    private final LockHandle underFixedLease;
    private final long fixedSince;
    private final String asker = Thread.currentThread().getName();

    private HeldLocks(RedisFixture fixture, LockClient holder, LockClient rival) throws InterruptedException {
        this.fixture = fixture;
        this.rival = rival;
        unawaited = fixture.nameBeside(NAME, "fixed");
        underFixedLease = resultOf(holder.lock(unawaited, fixed(LONG)).acquireAsync(SOON));
        fixedSince = System.nanoTime();
    }

    static HeldLocks take(RedisFixture fixture, LockClient holder, LockClient rival) throws InterruptedException {
        Map<String, CompletableFuture<LockHandle>> requests = new LinkedHashMap<>();
        String plain = fixture.nameBeside(NAME, "plain");
        requests.put(plain, holder.lock(plain).acquireAsync(SOON));
        for (TestedKind kind : TestedKind.values()) {
            if (kind.isClaimedBy(fixture.suite().getClass())) {
                String name = fixture.nameBeside(NAME, kind.name());
                requests.put(
                        name, kind.lock(holder, name, LockOptions.defaults()).acquireAsync(SOON));
            }
        }
        HeldLocks held = new HeldLocks(fixture, holder, rival);
        for (Map.Entry<String, CompletableFuture<LockHandle>> request : requests.entrySet()) {
            LockHandle handle = resultOf(request.getValue());
            String name = request.getKey();
            held.locks.add(new Held(
                    name, handle, LossRecorder.of(handle), rival.lock(name).acquireAsync(LONG)));
        }
        if (TestedKind.PERMIT.isClaimedBy(fixture.suite().getClass())) {
            held.fillSemaphore(holder);
        }
        return held;
    }

    /** The rival's wait for a third permit ends if Redis forgets either of the two. */
    private void fillSemaphore(LockClient holder) throws InterruptedException {
        String name = fixture.nameBeside(NAME, "full");
        LockHandle first = holder.semaphore(name, 2).acquire(SOON);
        secondPermits.add(holder.semaphore(name, 2).acquire(SOON));
        locks.add(new Held(
                name, first, LossRecorder.of(first), rival.semaphore(name, 2).acquireAsync(LONG)));
    }

    /** Waits until the rival is granted a free name. Redis must then show every lock under its first token, and with its thread. */
    void assertKept() throws InterruptedException {
        assertExclusive();

        for (Held held : locks) {
            assertThat(rival.inspect(held.name()))
                    .as(held.name())
                    .map(LockInfo::token)
                    .contains(held.handle().token());
        }
        for (Held held : locks) {
            eventually(() -> assertThat(rival.inspect(held.name()).flatMap(LockInfo::thread))
                    .as(held.name())
                    .contains(asker));
        }
        Duration leaseLeft = LONG.minus(since(fixedSince));
        LockInfo info = rival.inspect(unawaited).orElseThrow();
        assertThat(info.token()).isEqualTo(underFixedLease.token());
        assertThat(info.remaining())
                .as("the fixed lease in Redis")
                .isBetween(underFixedLease.remaining(), leaseLeft.plus(SHORT_LEASE));
    }

    /** The part of {@link #assertKept} that holds even while Redis keeps evicting the locks. */
    void assertExclusive() throws InterruptedException {
        CompletableFuture<LockHandle> newcomer = rival.lock(unawaited).acquireAsync(LONG);
        String free = fixture.nameBeside(NAME, "free");
        assertFree(rival.lock(free));

        assertThat(newcomer.cancel(true))
                .as("a new request for %s still waits: %s", unawaited, newcomer)
                .isTrue();
        assertBusy(rival.lock(unawaited));
        underFixedLease.ensureHeld();
        for (Held held : locks) {
            assertThat(held.waiter()).as("the wait for %s", held.name()).isNotDone();
            assertThat(held.losses().told()).as("the losses of %s", held.name()).isEmpty();
            held.handle().ensureHeld();
        }
    }

    /** Closes the locks, which throws if Redis lacks any of their keys. The rival must follow with higher tokens. */
    void assertPassedOn() throws InterruptedException {
        for (Held held : locks) {
            assertThat(held.waiter()).as("the wait for %s", held.name()).isNotDone();
            held.handle().close();
        }
        underFixedLease.close();
        secondPermits.forEach(LockHandle::close);
        for (Held held : locks) {
            try (LockHandle next = resultOf(held.waiter())) {
                assertThat(next.token())
                        .as(held.name())
                        .isGreaterThan(held.handle().token());
            }
        }
        assertThat(assertFree(rival.lock(unawaited))).isGreaterThan(underFixedLease.token());
    }
}
