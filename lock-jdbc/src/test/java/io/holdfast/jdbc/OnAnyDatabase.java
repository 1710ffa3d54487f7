package io.holdfast.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockPath;
import io.holdfast.LossCause;
import io.holdfast.testkit.internal.Poll;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the fence promises on each database. */
abstract class OnAnyDatabase extends FenceFixture {

    @Test
    void holdersInTurnCommitAsOftenAsTheyLike() throws Exception {
        for (int turn = 0; turn < 2; turn++) {
            try (LockHandle held = take(alice.lock("account"))) {
                alicesFence.transact(held, FenceFixture::deposit);
                assertThat(alicesFence.<Long>transact(held, FenceFixture::deposit))
                        .isEqualTo(2L * turn + 2);
            }
        }
        assertThat(balance()).isEqualTo(4);
        assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isOne();
    }

    @Test
    void commitIsRefusedAsALossOnceALaterHolderHasBegun() throws Exception {
        LockHandle stale = take(alice.lock("account"));
        CompletableFuture<LossCause> told = new CompletableFuture<>();
        stale.onLost(told::complete);

        assertLost(LossCause.FENCED, () -> depositWhile(stale, () -> bobBegins(bob.lock("account"))));

        assertThat(balance()).isZero();
        assertThat(told.get(60, SECONDS)).isEqualTo(LossCause.FENCED);
        assertLost(LossCause.FENCED, stale::close);
    }

    @Test
    void staleHolderDoesNotEvenStart() throws Exception {
        LockHandle stale = take(alice.lock("account"));
        bobBegins(bob.lock("account"));

        assertLost(
                LossCause.FENCED,
                () -> alicesFence.transact(stale, connection -> {
                    throw new AssertionError("The work ran.");
                }));
    }

    /** Every pair of a reader or writer, on a root, its two children and a grandchild. */
    @Test
    void onlyALaterHolderThatConflictsRefuses() throws Exception {
        List<String> paths = List.of("", "/a", "/b", "/a/c");
        int round = 0;
        for (String earlier : paths) {
            for (String later : paths) {
                for (String modes : List.of("ww", "wr", "rw", "rr")) {
                    String root = "root" + round++;
                    LockHandle held = take(lock(alice, root + earlier, modes.charAt(0)));
                    DistributedLock next = lock(bob, root + later, modes.charAt(1));

                    Throwable outcome = catchThrowable(() -> depositWhile(held, () -> bobBegins(next)));

                    boolean conflict = modes.contains("w") && (earlier.startsWith(later) || later.startsWith(earlier));
                    assertThat(outcome)
                            .as("%s, then %s, in modes %s", earlier, later, modes)
                            .matches(thrown -> conflict ? thrown instanceof LockLostException : thrown == null);
                }
            }
        }
    }

    @Test
    void namesThatDifferInAnyWayHaveFencesOfTheirOwn() throws Exception {
        String longName = "é".repeat(511);
        List<DistributedLock> locks = new ArrayList<>();
        List.of("a", "A", "a ", "á", "a\0", "a/b", "😀", "😁", "'; --", "floor", longName + "1", longName + "2")
                .forEach(name -> locks.add(alice.lock(name)));
        locks.add(alice.lock(LockPath.of("p", "ab", "c")));
        locks.add(alice.lock(LockPath.of("p", "a", "bc")));
        locks.add(client(0, prefix + "other:").lock("a"));
        List<LockHandle> handles =
                new ArrayList<>(locks.stream().map(FenceFixture::take).toList());
        Collections.reverse(handles);

        for (LockHandle held : handles) {
            alicesFence.transact(held, FenceFixture::deposit);
        }
        assertThat(balance()).isEqualTo(locks.size());
    }

    @Test
    void severalNamesAreRefusedByALaterHolderOfAny() throws Exception {
        List<String> names =
                IntStream.range(0, 600).mapToObj(each -> "n" + each).toList();
        LockHandle held = take(alice.lockAll(names));
        depositWhile(held, () -> bobBegins(bob.lock("another")));

        assertLost(LossCause.FENCED, () -> depositWhile(held, () -> bobBegins(bob.lock("n599"))));
        assertThat(balance()).isOne();
    }

    @Test
    void reentryThatDrawsALargerTokenDoesNotRefuseItsOwnThread() throws Exception {
        try (LockHandle outer = alice.lock("a").acquire(SOON)) {
            try (LockHandle inner = alice.lockAll(List.of("a", "b")).acquire(SOON)) {
                assertThat(inner.token()).isGreaterThan(outer.token());
                alicesFence.transact(inner, FenceFixture::deposit);
            }
            alicesFence.transact(outer, FenceFixture::deposit);
        }
        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void instancesThatStartAtOnceShareTheTableAndTheirAncestorsWithoutDeadlock() throws Exception {
        CyclicBarrier start = new CyclicBarrier(4);
        List<Future<?>> instances = new ArrayList<>();
        for (int instance = 0; instance < start.getParties(); instance++) {
            var pool = pool(database.url());
            pool.getConnection().close();
            String own = "leaf" + instance;
            instances.add(inBackground(() -> {
                start.await();
                for (int round = 0; round < 20; round++) {
                    try (LockHandle held = take(alice.lock(LockPath.of("root", "a" + round, "b", own)))) {
                        Fence.on(pool).transact(held, connection -> null);
                    }
                }
                return null;
            }));
        }
        for (Future<?> instance : instances) {
            instance.get(60, SECONDS);
        }
        assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(1 + 20 * 6);
    }

    @Test
    void workThatThrowsOrCommitsIsRolledBack() {
        LockHandle held = take(alice.lock("account"));
        SQLException failure = new SQLException("mine");

        assertThatThrownBy(() -> alicesFence.transact(held, connection -> {
                    deposit(connection);
                    throw failure;
                }))
                .isSameAs(failure);
        assertThatIllegalStateException()
                .isThrownBy(() -> alicesFence.transact(held, connection -> {
                    deposit(connection);
                    connection.commit();
                    return null;
                }))
                .withMessageContaining("must not commit");
        assertThat(balance()).isZero();
    }

    @Test
    void callerThatHasTheOnlyConnectionPassesItAndGetsItBackAsItWas() throws Exception {
        LockHandle held = take(alice.lock("account"));
        try (Connection only = alicesPool.getConnection()) {
            int isolation = only.getTransactionIsolation();
            alicesFence.transact(held, only, FenceFixture::deposit);
            assertThat(only.getAutoCommit()).isTrue();
            assertThat(only.getTransactionIsolation()).isEqualTo(isolation);

            only.setAutoCommit(false);
            assertThatIllegalStateException()
                    .isThrownBy(() -> alicesFence.transact(held, only, FenceFixture::deposit))
                    .withMessageContaining("may be in one");
        }
        assertThat(balance()).isOne();
    }

    @Test
    void poolWithoutAutoCommitWorks() throws Exception {
        alicesPool.setAutoCommit(false);

        alicesFence.transact(take(alice.lock("account")), FenceFixture::deposit);

        assertThat(balance()).isOne();
    }

    @Test
    void pruningKeepsStaleHoldersOutAndLetsLongHoldsGoOn() throws Exception {
        LockHandle stale = take(alice.lock("account"));
        LockHandle longHold = take(alice.lock("job"));
        alicesFence.transact(longHold, FenceFixture::deposit);
        removeAlicesLock("account");
        bobBegins(bob.lock("account"));

        pruneAllRows();

        assertLost(LossCause.REMOVED, () -> alicesFence.transact(stale, FenceFixture::deposit));
        alicesFence.transact(longHold, FenceFixture::deposit);
        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void pruningDuringTheWorkKeepsAStaleHolderOut() {
        LockHandle stale = take(alice.lock("account"));

        assertLost(
                LossCause.REMOVED,
                () -> depositWhile(stale, () -> {
                    removeAlicesLock("account");
                    bobBegins(bob.lock("account"));
                    pruneAllRows();
                }));
        assertThat(balance()).isZero();
    }

    @Test
    void pruningDuringTheWorkLetsALiveHolderCommit() throws Exception {
        depositWhile(take(alice.lock("account")), this::pruneAllRows);

        assertThat(balance()).isOne();
    }

    /** Reads, lets something else happen, and deposits. */
    void depositWhile(LockHandle held, Step meanwhile) throws SQLException {
        alicesFence.transact(held, connection -> {
            number(connection, "SELECT balance FROM account");
            meanwhile.run();
            return deposit(connection);
        });
    }

    /** Makes every row old, and uses other names until ordinary pruning has deleted those rows. */
    void pruneAllRows() throws SQLException {
        database.execute("UPDATE holdfast_fence SET raised_at = 0");
        List<String> others =
                IntStream.range(0, 32).mapToObj(each -> "other" + each).toList();
        try (LockHandle held = take(bob.lockAll(others))) {
            Poll.until("the old rows to be pruned.", () -> {
                assertThat(catchThrowable(() -> bobsFence.transact(held, connection -> null)))
                        .isNull();
                return database.number("SELECT count(*) FROM holdfast_fence WHERE raised_at = 0") == 0;
            });
        }
    }

    private static DistributedLock lock(LockClient client, String path, char mode) {
        var both = client.readWriteLock(LockPath.of(path.split("/")));
        return mode == 'w' ? both.write() : both.read();
    }

    interface Step {
        void run() throws SQLException;
    }
}
