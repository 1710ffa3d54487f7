package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.LockAssertions.assertNoOrphanAtAnyRequest;
import static io.holdfast.testkit.conformance.LockAssertions.assertWouldWaitForItself;
import static io.holdfast.testkit.conformance.LockAssertions.awaitWaiters;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.LockPath;
import io.holdfast.LossCause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Add this to a conformance test if the backend gives hierarchical locks. Without it, the suite expects their refusal. */
public interface ClaimsPaths extends ClaimsReadWriteLocks {
    @Promise
    default void minimumHoldKeepsWhatItsOwnCallLockedAndNoMore(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        LockHandle parent = alice.lock(NAME).acquire(SOON);
        alice.lock(LockPath.of(NAME, "north"), MinimumHolds.heldFor(LONG))
                .acquire(SOON)
                .close();
        parent.close();
        assertFree(write(bob, NAME, "south"));
        assertBusy(write(bob, NAME, "north"));
        assertBusy(read(bob, NAME));

        long start = System.nanoTime();
        LockHandle writing =
                alice.lock("prices", MinimumHolds.heldFor(SHORT_LEASE)).acquire(SOON);
        LockHandle reading = alice.readWriteLock("prices").read().acquire(SOON);
        writing.close();
        assertFree(read(bob, "prices"));
        assertThat(since(start)).isGreaterThan(SHORT_LEASE);
        reading.close();
    }

    @Promise
    default void pathConflictsWithItsAncestorsAndDescendantsAndNothingElse(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        LockHandle region = write(fixture.client(), NAME, "beijing").acquire(SOON);

        for (List<String> path : List.of(List.of(NAME), List.of(NAME, "beijing"), List.of(NAME, "beijing", "w1"))) {
            assertBusy(write(bob, path.toArray(String[]::new)));
            assertBusy(read(bob, path.toArray(String[]::new)));
        }
        assertFree(write(bob, NAME, "shanghai"));
        assertFree(read(bob, NAME, "shanghai", "beijing"));
        assertFree(write(bob, "other", "beijing"));
        assertFree(bob.lock("beijing"));

        region.close();
        assertThat(assertFree(write(bob, NAME, "beijing", "w1"))).isGreaterThan(region.token());
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void sharedPathKeepsOutOnlyTheWritersAboveAndBelow(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        LockHandle region = read(fixture.client(), NAME, "beijing").acquire(SOON);

        for (List<String> path : List.of(List.of(NAME), List.of(NAME, "beijing"), List.of(NAME, "beijing", "w1"))) {
            assertBusy(write(bob, path.toArray(String[]::new)));
            assertFree(read(bob, path.toArray(String[]::new)));
        }
        assertFree(write(bob, NAME, "shanghai"));

        region.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void noCharacterOfASegmentJoinsOrPartsTwoPaths(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        List<String[]> paths = new ArrayList<>();
        for (String mark : List.of("/", ":", "{", "}", "{a}", "\0", "ÿ", "\ufffd", " ", "🔒")) {
            paths.add(new String[] {"r", "a" + mark + "b", "c"});
            paths.add(new String[] {"r", "a", "b" + mark + "c"});
            paths.add(new String[] {"r" + mark + "a", "b"});
            paths.add(new String[] {"r" + mark + "a" + mark + "b"});
        }
        paths.add(new String[] {"r", "a", "b", "c"});
        List<LockHandle> held = new ArrayList<>();

        for (String[] path : paths) {
            held.add(write(alice, path).acquire(PROMPTLY));
        }

        for (String[] path : paths) {
            assertBusy(write(bob, Arrays.copyOf(path, Math.max(1, path.length - 1))));
            assertBusy(write(
                    bob, Stream.concat(Stream.of(path), Stream.of("below")).toArray(String[]::new)));
        }
        held.forEach(LockHandle::close);
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void deepestPathOfTheLongestSegmentsShowsItsTokenOnEveryLevel(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        String[] path = Collections.nCopies(16, "x".repeat(1024)).toArray(String[]::new);

        LockHandle held = write(alice, path).acquire(SOON);

        LockInfo own = alice.inspect(LockPath.of(path)).orElseThrow();
        assertThat(own.token()).isEqualTo(held.token());
        assertThat(own.mode()).isEqualTo(LockMode.EXCLUSIVE);
        for (int depth = 1; depth < path.length; depth++) {
            LockPath ancestor = LockPath.of(Arrays.copyOf(path, depth));
            assertThat(alice.inspect(ancestor)).map(LockInfo::mode).contains(LockMode.INTENT_EXCLUSIVE);
            // The token reaches the ancestors one round trip after the grant.
            eventually(() ->
                    assertThat(alice.inspect(ancestor)).map(LockInfo::token).contains(held.token()));
        }
        assertThat(alice.forceRelease(LockPath.of(path), held.token())).isTrue();
        assertThat(assertFree(write(fixture.client(), path))).isGreaterThan(held.token());
        assertLost(LossCause.REMOVED, held::close);
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @Promise
    default void countStopsAllDeductionsAndIsNotStarvedByThem(Fixture fixture) throws Exception {
        LockClient shop = fixture.client();
        AtomicInteger deducting = new AtomicInteger();
        AtomicBoolean open = new AtomicBoolean(true);
        List<BackgroundCall<Boolean>> warehouses = new ArrayList<>();
        for (String region : List.of("beijing", "shanghai", "wuhan")) {
            // The three regions' holds overlap, so their common root is never free by chance.
            warehouses.add(fixture.inThread(() -> deductWhile(open, write(shop, NAME, region, "w1"), deducting)));
            letPass(SHORT_WAIT.dividedBy(3));
        }
        LockClient auditor = fixture.client();

        for (DistributedLock count : List.of(read(auditor, NAME), write(auditor, NAME))) {
            until("the regions work side by side", () -> deducting.get() > 1);
            try (LockHandle held = count.acquire(PROMPTLY)) {
                throughout(
                        SHORT_WAIT,
                        () -> assertThat(deducting)
                                .as("deductions under %s", held)
                                .hasValue(0));
            }
        }

        open.set(false);
        for (BackgroundCall<Boolean> warehouse : warehouses) {
            warehouse.result();
        }
    }

    @Promise
    default void waitingCountStopsNewPathsButNotAThreadThatIsInsideAlready(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient auditor = fixture.client();
        LockHandle inside =
                alice.readWriteLock(LockPath.of(NAME, "beijing")).read().acquire(SOON);
        CompletableFuture<LockHandle> count = auditor.lock(NAME).acquireAsync(LONG);
        awaitWaiters(auditor, 1);

        CompletableFuture<LockHandle> newcomer = write(auditor, NAME, "wuhan").acquireAsync(LONG);
        awaitWaiters(auditor, 2);
        assertFree(alice.lock(LockPath.of(NAME, "shanghai")));
        inside.close();

        LockHandle counting = resultOf(count);
        assertThat(newcomer).isNotDone();
        counting.close();
        assertThat(resultOf(newcomer).token()).isGreaterThan(counting.token());
    }

    @Promise
    default void childAfterItsParentIsAReentryAndCanOutlastIt(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        LockHandle parent = alice.lock(NAME).acquire(SOON);

        LockHandle child = alice.lock(LockPath.of(NAME, "beijing")).acquire(SOON);
        parent.close();

        assertThat(child.token()).isEqualTo(parent.token());
        assertFree(write(bob, NAME, "shanghai"));
        assertBusy(write(bob, NAME, "beijing"));
        assertBusy(read(bob, NAME));
        child.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void parentAfterItsChildThrowsAtOnceAndKeepsTheChild(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle child = alice.lock(LockPath.of(NAME, "beijing", "w1")).acquire(SOON);

        assertWouldWaitForItself(() -> alice.lock(NAME).acquire(LONG));
        assertWouldWaitForItself(() -> alice.lock(LockPath.of(NAME, "beijing")).acquire(LONG));
        assertWouldWaitForItself(() -> alice.readWriteLock(NAME).read().acquire(LONG));

        assertBusy(write(fixture.client(), NAME, "beijing"));
        child.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void waitThatEndsAtTheLeafGivesBackTheAncestors(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        LockHandle held = write(fixture.client(), NAME, "beijing", "w1").acquire(SOON);
        DistributedLock same = write(bob, NAME, "beijing", "w1");

        assertThat(same.tryAcquire(SHORT_WAIT)).isEmpty();
        CompletableFuture<LockHandle> waiting = same.acquireAsync(LONG);
        eventually(() -> assertThat(bob.inspect(LockPath.of(NAME, "beijing", "w1")))
                .map(LockInfo::waiters)
                .contains(1));
        waiting.cancel(true);
        held.close();

        fixture.store().awaitNothingLeft();
    }

    @Slow
    @Promise
    default void deadWaiterOfAPathKeepsItsAncestorsOnlyBriefly(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        ClientLink link = fixture.link();
        LockHandle held = write(bob, NAME, "beijing").acquire(SOON);
        CompletableFuture<LockHandle> doomed =
                write(fixture.client(link.connect()), NAME, "beijing").acquireAsync(LONG);
        eventually(() -> assertThat(bob.inspect(LockPath.of(NAME, "beijing")))
                .map(LockInfo::waiters)
                .contains(1));
        assertThat(doomed).isNotDone();

        link.freezeAndSettle();
        held.close();

        assertThat(fixture.store().ttl(NAME)).isLessThanOrEqualTo(Duration.ofSeconds(3));
        assertFree(write(bob, NAME));
    }

    @Slow
    @Promise
    default void lostOrLateRepliesBelowTheRootLeaveNoOrphan(Fixture fixture) throws Exception {
        // A trap looks for the root's key in a request. The second segment repeats that key, so the leaf's requests
        // match too.
        assertNoOrphanAtAnyRequest(fixture, (client, name) -> write(client, name, fixture.prefix() + name));
    }

    private static boolean deductWhile(AtomicBoolean open, DistributedLock warehouse, AtomicInteger deducting)
            throws InterruptedException {
        while (open.get()) {
            warehouse.withLock(SOON, held -> {
                deducting.incrementAndGet();
                letPass(SHORT_WAIT);
                return deducting.decrementAndGet();
            });
        }
        return true;
    }

    private static DistributedLock write(LockClient client, String... path) {
        return client.lock(LockPath.of(path), NON_REENTRANT);
    }

    private static DistributedLock read(LockClient client, String... path) {
        return client.readWriteLock(LockPath.of(path), NON_REENTRANT).read();
    }
}
