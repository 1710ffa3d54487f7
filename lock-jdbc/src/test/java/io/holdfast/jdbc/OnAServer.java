package io.holdfast.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockPath;
import io.holdfast.testkit.internal.Poll;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the fence promises on a database that has isolation levels, idle timeouts and users of its own. */
abstract class OnAServer extends OnAnyDatabase {

    /** A query for the session's idle timeout, in seconds. */
    abstract String idleTimeout();

    abstract String setIdleTimeout(int seconds);

    /** A trigger that stores every row of the fence as one that was raised long ago. */
    abstract String ageEveryRow();

    /** Creates a user who can read and write the account, and nothing else. */
    abstract void createUser(String name, String password);

    @ParameterizedTest
    @ValueSource(strings = {"READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"})
    void noSnapshotHidesALaterHolder(String level) throws Exception {
        alicesPool.setTransactionIsolation("TRANSACTION_" + level);
        LockHandle stale = take(alice.lock("account"));
        depositWhile(stale, () -> bobBegins(bob.lock("another")));

        assertThatThrownBy(() -> depositWhile(stale, () -> {
                    removeAlicesLock("account");
                    bobBegins(bob.lock("account"));
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(balance()).isOne();
    }

    @Test
    void noSnapshotHidesThatARowWasPruned() {
        alicesPool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");

        pruningDuringTheWorkKeepsAStaleHolderOut();
    }

    @Test
    void laterHolderReadsOnlyOnceACheckedCommitIsDecided() throws Exception {
        CompletableFuture<Void> resume = new CompletableFuture<>();
        Future<Long> first = aliceStopsBeforeHerCommit(alicesFence, resume);

        Future<Long> second = inBackground(() -> bobsFence.transact(take(bob.lock("account")), FenceFixture::deposit));
        Poll.until("Bob to wait for the fence.", database::hasRowWaiter);
        resume.complete(null);

        assertThat(first.get(60, SECONDS)).isOne();
        assertThat(second.get(60, SECONDS)).isEqualTo(2);
    }

    @Test
    void holderThatStaysStoppedIsRolledBackAndTheNextGoesOn() throws Exception {
        CompletableFuture<Void> resume = new CompletableFuture<>();
        Future<Long> first = aliceStopsBeforeHerCommit(alicesFence.withIdleTimeout(Duration.ofSeconds(3)), resume);

        assertThat(bobsFence.<Long>transact(take(bob.lock("account")), FenceFixture::deposit))
                .isOne();

        resume.complete(null);
        assertThatThrownBy(() -> first.get(60, SECONDS)).hasCauseInstanceOf(SQLException.class);
        assertThat(balance()).isOne();
    }

    @Test
    void idleTimeoutIsOnlyEverTightenedAndEndsWithTheTransaction() throws Exception {
        LockHandle held = take(alice.lock("account"));
        Fence fence = alicesFence.withIdleTimeout(Duration.ofSeconds(40));
        try (Connection only = alicesPool.getConnection()) {
            for (int own : new int[] {0, 20, 7200}) {
                only.createStatement().execute(setIdleTimeout(own));

                long inside = fence.transact(held, only, connection -> number(connection, idleTimeout()));

                assertThat(inside).isEqualTo(own == 20 ? 20 : 40);
                assertThat(number(only, idleTimeout())).isEqualTo(own);
            }
        }
    }

    @Test
    void userWhoMayNotCreateTheTableIsGivenItsDefinition() throws Exception {
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        String password = UUID.randomUUID().toString();
        createUser(user, password);
        Fence fence = Fence.on(pool(database.url().replaceAll("user=.*", "user=" + user + "&password=" + password)));
        LockHandle held = take(alice.lock("account"));

        String message = catchThrowableOfType(SQLException.class, () -> fence.transact(held, FenceFixture::deposit))
                .getMessage();
        database.execute(message.substring(message.indexOf("CREATE TABLE")));
        assertThatThrownBy(() -> fence.transact(held, FenceFixture::deposit)).hasMessage(message);
        database.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON holdfast_fence TO " + user);

        assertThat(fence.<Long>transact(held, FenceFixture::deposit)).isOne();
    }

    @Test
    void pruningThatRacesWithEveryRaiseAndCheckRefusesNoLiveHolder() throws Exception {
        bobBegins(bob.lock("account"));
        database.execute(ageEveryRow());
        List<Future<?>> workers = new ArrayList<>();
        for (int worker = 0; worker < 4; worker++) {
            Fence fence = Fence.on(pool(database.url()));
            String own = "worker" + worker;
            // With so many names, each raise is followed by a pruning.
            DistributedLock many = alice.lockAll(
                    IntStream.range(0, 32).mapToObj(each -> own + ":" + each).toList());
            workers.add(inBackground(() -> {
                for (int round = 0; round < 15; round++) {
                    for (DistributedLock lock : List.of(many, alice.lock(LockPath.of("root", own)))) {
                        try (LockHandle held = take(lock)) {
                            fence.transact(held, connection -> null);
                        }
                    }
                    try (LockHandle held = take(alice.lock("account"))) {
                        fence.transact(held, FenceFixture::deposit);
                    }
                }
                return null;
            }));
        }
        for (Future<?> worker : workers) {
            worker.get(60, SECONDS);
        }
        assertThat(balance()).isEqualTo(60);
        assertThat(database.number("SELECT x_token FROM holdfast_fence WHERE id = 'floor'"))
                .isPositive();
    }

    /** Returns when she has deposited and passed the check. */
    private Future<Long> aliceStopsBeforeHerCommit(Fence fence, CompletableFuture<Void> resume) throws Exception {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        AtomicBoolean worked = new AtomicBoolean();
        Connection real = alicesPool.getConnection();
        Connection stopping = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("commit") && worked.get()) {
                        stopped.complete(null);
                        resume.get(60, SECONDS);
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                });
        Future<Long> outcome = inBackground(() -> fence.transact(take(alice.lock("account")), stopping, connection -> {
            worked.set(true);
            return deposit(connection);
        }));
        stopped.get(60, SECONDS);
        return outcome;
    }
}
