package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.reactor.ReactorLocks;
import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.PostgresServer;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The order of the lock and an R2DBC transaction on PostgreSQL. Boot's own configuration supplies the advice and the operator. */
@Timeout(60)
class ReactiveTransactionTest {
    private static final String NAME = "r2dbc";

    private static Database database;
    private static ConfigurableApplicationContext app;
    private static Service service;
    private static WatchedManager manager;
    private static Mono<Void> insert;

    @BeforeAll
    static void start() {
        database = PostgresServer.sharedDatabase();
        database.execute("CREATE TABLE entry (id serial)");
        ConnectionFactory connections = ConnectionFactories.get(database.r2dbcUrl());
        manager = new WatchedManager(connections);
        insert = DatabaseClient.create(connections)
                .sql("INSERT INTO entry DEFAULT VALUES")
                .then();
        app = App.of(Service.class)
                .using("Transaction")
                .prepared(context -> context.registerBean(WatchedManager.class, () -> manager))
                .start();
        service = app.getBean(Service.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void reset() {
        database.execute("DELETE FROM entry");
        manager.steps.clear();
        manager.mayEnd = CompletableFuture.completedFuture(null);
        manager.ending = new CompletableFuture<>();
    }

    @AfterEach
    void nothingIsLeft() {
        manager.mayEnd.complete(null);
        await().atMost(SOON.dividedBy(4)).until(() -> !App.isLocked(NAME));
    }

    static Stream<Named<UnaryOperator<Mono<Void>>>> lockFirst() {
        return Stream.of(
                Named.of("on one method", work -> service.lockedTransaction(work)),
                Named.of("on a Flux", work -> service.lockedFlux(work).then()),
                Named.of("on two methods", work -> service.locked(service.transaction(work))),
                Named.of(
                        "with an operator that is no bean",
                        work -> service.locked(
                                TransactionalOperator.create(manager).transactional(work))),
                Named.of(
                        "with withLock and an operator",
                        work -> ReactorLocks.withLock(
                                locks().lock(NAME), SOON, held -> operator().transactional(work))),
                Named.of(
                        "with withLock",
                        work -> ReactorLocks.withLock(locks().lock(NAME), SOON, held -> service.transaction(work))));
    }

    static Stream<Named<UnaryOperator<Mono<Void>>>> everyOrder() {
        return Stream.concat(
                lockFirst(),
                Stream.of(
                        Named.of("in the caller's", work -> service.transaction(service.lockedTransaction(work))),
                        Named.of(
                                "in the caller's own operator",
                                work -> TransactionalOperator.create(manager).transactional(service.locked(work)))));
    }

    @ParameterizedTest
    @MethodSource("lockFirst")
    void lockIsTakenBeforeTheTransactionBegins(UnaryOperator<Mono<Void>> around) {
        around.apply(insert).block();

        assertThat(manager.steps).containsExactly("begin locked", "committed locked");
        assertThat(App.isLocked(NAME)).isFalse();
        assertThat(rows()).isOne();
    }

    @ParameterizedTest
    @MethodSource("everyOrder")
    void cancelledCallKeepsTheLockThroughItsRollback(UnaryOperator<Mono<Void>> around) {
        manager.mayEnd = new CompletableFuture<>();
        CompletableFuture<Void> inserted = new CompletableFuture<>();
        Disposable call = around.apply(insert.doOnSuccess(inserted::complete).then(Mono.never()))
                .subscribe();
        inserted.join();

        call.dispose();

        assertEndsUnderTheLock("rolled back locked");
        assertThat(rows()).isZero();
    }

    @ParameterizedTest
    @MethodSource("everyOrder")
    void callThatIsCancelledDuringItsCommitKeepsTheLockUntilThatEnds(UnaryOperator<Mono<Void>> around) {
        manager.mayEnd = new CompletableFuture<>();
        Disposable call = around.apply(insert).subscribe();
        manager.ending.join();

        call.dispose();

        assertEndsUnderTheLock("committed locked");
        assertThat(rows()).isOne();
    }

    @ParameterizedTest
    @MethodSource("everyOrder")
    void lossThatOnlyRedisKnowsOfRollsBack(UnaryOperator<Mono<Void>> around) {
        Mono<Void> call = around.apply(insert.doOnSuccess(done -> App.REDIS.call("DEL", "lock:" + NAME)));

        assertThatThrownBy(call::block).isInstanceOf(LockLostException.class);
        await().atMost(SOON).until(() -> manager.steps.contains("rolled back free"));
        assertThat(rows()).isZero();
    }

    @Test
    void lossAfterTheMethodRollsTheCallersTransactionBack() {
        Mono<Void> call = service.transaction(service.locked(insert.then(ReactorLocks.currentLock()))
                .doOnNext(held -> App.REDIS.call("DEL", "lock:" + NAME))
                .then());

        assertThatThrownBy(call::block).isInstanceOf(LockLostException.class);
        assertThat(rows()).isZero();
    }

    @Test
    void laterCallsInTheCallersTransactionTakeOverItsLock() {
        Mono<Long> token =
                service.locked(insert.then(ReactorLocks.currentLock()).map(LockHandle::token));

        List<Long> tokens = service.transaction(
                        Flux.concat(token, token, service.newTransaction(token)).collectList())
                .block();

        assertThat(tokens).hasSize(3).containsOnly(tokens.get(0));
        assertThat(manager.steps).endsWith("committed locked", "committed locked");
        assertThat(App.isLocked(NAME)).isFalse();
    }

    @Test
    void withLockInTheCallersTransactionEndsWithItsWork() {
        Mono<Void> once = ReactorLocks.withLock(locks().lock(NAME), SOON, held -> service.transaction(insert));

        service.transaction(once.then(once)).block();

        assertThat(manager.steps).containsExactly("begin free", "committed free");
    }

    @Test
    void concurrentCallsInOneTransactionAndASnapshotAreRefused() {
        Mono<Void> endless = service.locked(Mono.never());
        assertThatIllegalStateException()
                .isThrownBy(service.transaction(Mono.when(endless, endless))::block)
                .withMessageContaining("would wait for its own transaction");
        assertThatIllegalStateException()
                .isThrownBy(service.snapshot(endless)::block)
                .withMessageContaining("would protect nothing");
    }

    /** The client's own list shows a release at once, where Redis would only after a round trip. */
    private static void assertEndsUnderTheLock(String step) {
        manager.ending.join();
        assertThat(locks().holds()).hasSize(1);
        manager.mayEnd.complete(null);
        await().atMost(SOON).until(() -> manager.steps.size() == 2);
        assertThat(manager.steps).endsWith(step);
    }

    private static long rows() {
        return database.number("SELECT count(*) FROM entry");
    }

    private static LockClient locks() {
        return app.getBean(LockClient.class);
    }

    private static TransactionalOperator operator() {
        return app.getBean(TransactionalOperator.class);
    }

    static class Service {
        @Locked(name = NAME)
        public <T> Mono<T> locked(Mono<T> work) {
            return work;
        }

        @Locked(name = NAME)
        @Transactional
        public <T> Mono<T> lockedTransaction(Mono<T> work) {
            return work;
        }

        @Locked(name = NAME)
        @Transactional
        public <T> Flux<T> lockedFlux(Mono<T> work) {
            return work.flux();
        }

        @Transactional
        public <T> Mono<T> transaction(Mono<T> work) {
            return work;
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public <T> Mono<T> newTransaction(Mono<T> work) {
            return work;
        }

        @Transactional(isolation = Isolation.REPEATABLE_READ)
        public <T> Mono<T> snapshot(Mono<T> work) {
            return work;
        }
    }

    /** Notes whether Redis has the lock at each end of a transaction, and can hold a commit or rollback back. */
    static class WatchedManager extends R2dbcTransactionManager {
        final List<String> steps = new CopyOnWriteArrayList<>();
        volatile CompletableFuture<Void> ending;
        volatile CompletableFuture<Void> mayEnd;

        WatchedManager(ConnectionFactory connections) {
            super(connections);
        }

        @Override
        protected Mono<Void> doBegin(
                TransactionSynchronizationManager state, Object transaction, TransactionDefinition definition) {
            note("begin");
            return super.doBegin(state, transaction, definition);
        }

        @Override
        protected Mono<Void> doCommit(TransactionSynchronizationManager state, GenericReactiveTransaction status) {
            return end(super.doCommit(state, status), "committed");
        }

        @Override
        protected Mono<Void> doRollback(TransactionSynchronizationManager state, GenericReactiveTransaction status) {
            return end(super.doRollback(state, status), "rolled back");
        }

        private Mono<Void> end(Mono<Void> statement, String step) {
            ending.complete(null);
            return Mono.fromFuture(mayEnd).then(statement).doOnSuccess(done -> note(step));
        }

        private void note(String step) {
            steps.add(step + (App.isLocked(NAME) ? " locked" : " free"));
        }
    }
}
