package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.KindChecks.assertBusy;
import static io.holdfast.testkit.conformance.KindChecks.assertFree;
import static io.holdfast.testkit.conformance.KindChecks.assertNoOrphanAtAnyRequest;
import static io.holdfast.testkit.conformance.KindChecks.assertWouldWaitForItself;
import static io.holdfast.testkit.conformance.KindChecks.awaitNothingLeft;
import static io.holdfast.testkit.conformance.KindChecks.awaitWaiters;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.PROMPTLY;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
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
    default void pathConflictsWithItsAncestorsAndDescendantsAndNothingElse(Stage stage) throws Exception {
        LockClient bob = stage.client();
        LockHandle region = write(stage.client(), NAME, "beijing").acquire(SOON);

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
        awaitNothingLeft(stage);
    }

    @Promise
    default void sharedPathKeepsOutOnlyTheWritersAboveAndBelow(Stage stage) throws Exception {
        LockClient bob = stage.client();
        LockHandle region = read(stage.client(), NAME, "beijing").acquire(SOON);

        for (List<String> path : List.of(List.of(NAME), List.of(NAME, "beijing"), List.of(NAME, "beijing", "w1"))) {
            assertBusy(write(bob, path.toArray(String[]::new)));
            assertFree(read(bob, path.toArray(String[]::new)));
        }
        assertFree(write(bob, NAME, "shanghai"));

        region.close();
        awaitNothingLeft(stage);
    }

    @Promise
    default void noCharacterOfASegmentJoinsOrPartsTwoPaths(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockClient bob = stage.client();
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
        awaitNothingLeft(stage);
    }

    @Promise
    default void deepestPathOfTheLongestSegmentsShowsItsTokenOnEveryLevel(Stage stage) throws Exception {
        LockClient alice = stage.client();
        String[] path = Collections.nCopies(16, "x".repeat(1024)).toArray(String[]::new);

        LockHandle held = write(alice, path).acquire(SOON);

        for (int depth = 1; depth <= path.length; depth++) {
            LockInfo info =
                    alice.inspect(LockPath.of(Arrays.copyOf(path, depth))).orElseThrow();
            assertThat(info.token()).isEqualTo(held.token());
            assertThat(info.mode()).isEqualTo(depth < path.length ? LockMode.INTENT_EXCLUSIVE : LockMode.EXCLUSIVE);
        }
        assertThat(alice.forceRelease(LockPath.of(path), held.token())).isTrue();
        assertThat(assertFree(write(stage.client(), path))).isGreaterThan(held.token());
        assertLost(LossCause.REMOVED, held::close);
        awaitNothingLeft(stage);
    }

    @Slow
    @Promise
    default void countStopsAllDeductionsAndIsNotStarvedByThem(Stage stage) throws Exception {
        LockClient shop = stage.client();
        AtomicInteger deducting = new AtomicInteger();
        AtomicBoolean open = new AtomicBoolean(true);
        List<Worker<Boolean>> warehouses = new ArrayList<>();
        for (String region : List.of("beijing", "shanghai", "wuhan")) {
            // The holds overlap, so the product is never free by chance.
            warehouses.add(stage.inThread(() -> deductWhile(open, write(shop, NAME, region, "w1"), deducting)));
            letPass(MOMENT.dividedBy(3));
        }
        LockClient auditor = stage.client();

        for (DistributedLock count : List.of(read(auditor, NAME), write(auditor, NAME))) {
            until("the regions work side by side", () -> deducting.get() > 1);
            try (LockHandle held = count.acquire(PROMPTLY)) {
                throughout(
                        MOMENT,
                        () -> assertThat(deducting)
                                .as("deductions under %s", held)
                                .hasValue(0));
            }
        }

        open.set(false);
        for (Worker<Boolean> warehouse : warehouses) {
            warehouse.result();
        }
    }

    @Promise
    default void waitingCountStopsNewPathsButNotAThreadThatIsInsideAlready(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockClient auditor = stage.client();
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
    default void childAfterItsParentIsAReentryAndCanOutlastIt(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockClient bob = stage.client();
        LockHandle parent = alice.lock(NAME).acquire(SOON);

        LockHandle child = alice.lock(LockPath.of(NAME, "beijing")).acquire(SOON);
        parent.close();

        assertThat(child.token()).isEqualTo(parent.token());
        assertFree(write(bob, NAME, "shanghai"));
        assertBusy(write(bob, NAME, "beijing"));
        assertBusy(read(bob, NAME));
        child.close();
        awaitNothingLeft(stage);
    }

    @Promise
    default void parentAfterItsChildThrowsAtOnceAndKeepsTheChild(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle child = alice.lock(LockPath.of(NAME, "beijing", "w1")).acquire(SOON);

        assertWouldWaitForItself(() -> alice.lock(NAME).acquire(LONG));
        assertWouldWaitForItself(() -> alice.lock(LockPath.of(NAME, "beijing")).acquire(LONG));
        assertWouldWaitForItself(() -> alice.readWriteLock(NAME).read().acquire(LONG));

        assertBusy(write(stage.client(), NAME, "beijing"));
        child.close();
        awaitNothingLeft(stage);
    }

    @Promise
    default void waitThatEndsAtTheLeafGivesBackTheAncestors(Stage stage) throws Exception {
        LockClient bob = stage.client();
        LockHandle held = write(stage.client(), NAME, "beijing", "w1").acquire(SOON);
        DistributedLock same = write(bob, NAME, "beijing", "w1");

        assertThat(same.tryAcquire(MOMENT)).isEmpty();
        CompletableFuture<LockHandle> waiting = same.acquireAsync(LONG);
        eventually(() -> assertThat(bob.inspect(LockPath.of(NAME, "beijing", "w1")))
                .map(LockInfo::waiters)
                .contains(1));
        waiting.cancel(true);
        held.close();

        awaitNothingLeft(stage);
    }

    @Slow
    @Promise
    default void deadWaiterOfAPathKeepsItsAncestorsOnlyBriefly(Stage stage) throws Exception {
        LockClient bob = stage.client();
        Wire wire = stage.wire();
        LockHandle held = write(bob, NAME, "beijing").acquire(SOON);
        CompletableFuture<LockHandle> doomed =
                write(stage.client(wire.topology()), NAME, "beijing").acquireAsync(LONG);
        eventually(() -> assertThat(bob.inspect(LockPath.of(NAME, "beijing")))
                .map(LockInfo::waiters)
                .contains(1));
        assertThat(doomed).isNotDone();

        wire.freezeAndSettle();
        held.close();

        assertThat(stage.redis().ttl(NAME)).isLessThanOrEqualTo(Duration.ofSeconds(3));
        assertFree(write(bob, NAME));
    }

    @Slow
    @Promise
    default void lostOrLateRepliesBelowTheRootLeaveNoOrphan(Stage stage) throws Exception {
        // The traps go by the root's key, so the second segment repeats it.
        assertNoOrphanAtAnyRequest(stage, (client, name) -> write(client, name, stage.prefix() + name));
    }

    private static boolean deductWhile(AtomicBoolean open, DistributedLock warehouse, AtomicInteger deducting)
            throws InterruptedException {
        while (open.get()) {
            warehouse.withLock(SOON, held -> {
                deducting.incrementAndGet();
                letPass(MOMENT);
                return deducting.decrementAndGet();
            });
        }
        return true;
    }

    private static DistributedLock write(LockClient client, String... path) {
        return client.lock(LockPath.of(path), PORTABLE);
    }

    private static DistributedLock read(LockClient client, String... path) {
        return client.readWriteLock(LockPath.of(path), PORTABLE).read();
    }
}
