package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.MariaDbServer;
import io.holdfast.testkit.internal.sql.PostgresServer;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Fenced methods whose thread has several transactions at once, in one database or in two. */
class FencedTransactionsTest extends FenceFixture {
    private final Database second = MariaDbServer.sharedDatabase();
    private final DataSource secondSource = new DriverManagerDataSource(second.url());

    @Override
    Database newDatabase() {
        return PostgresServer.sharedDatabase();
    }

    @Override
    App describe() {
        second.execute("CREATE TABLE notes (name VARCHAR(64))");
        return App.of(Fenced.class, OnSecond.class)
                .using("DataSource|JdbcTemplate|Transaction")
                .prepared(context -> {
                    context.registerBean(
                            "first",
                            PlatformTransactionManager.class,
                            () -> new DataSourceTransactionManager(context.getBean(DataSource.class)),
                            definition -> definition.setPrimary(true));
                    context.registerBean(
                            "second",
                            PlatformTransactionManager.class,
                            () -> new DataSourceTransactionManager(secondSource));
                });
    }

    @Test
    void eachNewTransactionWithinTheMethodIsChecked() {
        assertFenced(() -> fenced.run(name, () -> {
            inNew("first", this::note);
            inNew("first", () -> {
                note();
                laterHolderBegins();
            });
        }));

        assertThat(notes()).isOne();
    }

    @Test
    void methodWithATransactionOfItsOwnRaisesTheFenceThere() {
        inNew("first", () -> fenced.runInNew(name, this::note));

        assertFenced(() -> fenced.runUnfenced(name, () -> {
            laterHolderBegins();
            inNew("first", () -> fenced.runInNew(name, this::note));
        }));
        assertThat(notes()).isOne();
    }

    @Test
    void newTransactionMayFollowACommit() {
        TransactionSynchronization callback = new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                fenced.runInNew(name, () -> note());
            }
        };

        inNew(
                "first",
                () -> fenced.run(name, () -> TransactionSynchronizationManager.registerSynchronization(callback)));

        assertThat(notes()).isOne();
    }

    @Test
    void snapshotThatWouldPrecedeTheFenceIsRefused() {
        fenced.runInSnapshot(name, this::note);

        assertThatIllegalStateException()
                .isThrownBy(() -> inNew("first", () -> fenced.runInSnapshot(name, this::note)))
                .withMessageContaining("comes too late");
        assertThat(notes()).isOne();
    }

    @Test
    void newTransactionThatWouldWaitForItsOwnThreadIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> inNew("first", () -> fenced.run(name, () -> inNew("first", this::note))))
                .withMessageContaining("would wait for itself");

        assertThat(notes()).isZero();
    }

    @Test
    void callOutsideASuspendedTransactionThatHasItsRowIsRefused() {
        TransactionTemplate outside = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
        outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);

        assertThatIllegalStateException()
                .isThrownBy(() -> inNew("first", () -> {
                    fenced.run(name, this::note);
                    outside.executeWithoutResult(none -> fenced.run(name, this::note));
                }))
                .withMessageContaining("would wait for itself");
    }

    @Test
    void transactionUnderTwoFencesSeesTheCommitThatTheInnerOneWaitedFor() throws Exception {
        laterHolderRuns(second, name, "SELECT 1");
        String row = "SHA2('lock:" + name + "', 256)";
        AtomicReference<Long> seen = new AtomicReference<>();
        Runnable read = () -> seen.set(new JdbcTemplate(secondSource)
                .queryForObject("SELECT count(*) FROM notes WHERE name = ?", Long.class, name));
        try (Connection earlier = secondSource.getConnection();
                Statement checked = earlier.createStatement()) {
            earlier.setAutoCommit(false);
            checked.execute("INSERT INTO notes VALUES ('" + name + "')");
            checked.execute("SELECT * FROM holdfast_fence WHERE id = " + row + " FOR UPDATE");

            CompletableFuture<Void> call = CompletableFuture.runAsync(() ->
                    fenced.run("outer-" + name, () -> fenced.run(name, () -> inNew("second", read))));
            String waiting = "SELECT count(*) FROM information_schema.processlist WHERE LOCATE(" + row + ", info) > 0";
            await().atMost(App.SOON).until(() -> call.isDone() || second.number(waiting) > 0);
            earlier.commit();
            call.join();
        }

        assertThat(seen).hasValue(1L);
    }

    @Test
    void fenceIsInTheDatabaseOfTheMethodsTransactionManager() {
        assertFenced(() -> app.getBean(OnSecond.class).run(name, () -> {
            noteInSecond();
            laterHolderRuns(second, name, "SELECT 1");
        }));

        assertThat(notesInSecond()).isZero();
    }

    @Test
    void transactionInAnotherDatabaseIsFencedThere() {
        assertFenced(() -> fenced.run(name, () -> {
            inNew("second", this::noteInSecond);
            laterHolderRuns(second, name, "SELECT 1");
            inNew("second", this::noteInSecond);
        }));

        assertThat(notesInSecond()).isOne();
    }

    private void inNew(String manager, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(app.getBean(manager, PlatformTransactionManager.class));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        template.executeWithoutResult(status -> work.run());
    }

    private void noteInSecond() {
        new JdbcTemplate(secondSource).update("INSERT INTO notes VALUES (?)", name);
    }

    private long notesInSecond() {
        return second.number("SELECT count(*) FROM notes WHERE name = '" + name + "'");
    }

    static class OnSecond {
        @Locked(name = "#{#name}", fenced = true)
        @Transactional("second")
        public void run(String name, Runnable work) {
            work.run();
        }
    }
}
