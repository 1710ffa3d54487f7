package io.holdfast.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.testkit.internal.Poll;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What a fenced method promises with any transaction manager. The pool has one connection, so borrowing a second would fail. */
abstract class FencedOnOneConnection extends FenceFixture {

    @Override
    App describe() {
        return App.of(Fenced.class)
                .using("DataSource|JdbcTemplate|Transaction")
                .with("spring.datasource.hikari.maximum-pool-size=1");
    }

    @Test
    void commitsUntilALaterHolderHasBegun() {
        fenced.run(name, this::note);

        assertFenced(() -> fenced.run(name, () -> {
            note();
            laterHolderBegins();
        }));

        assertThat(notes()).isOne();
        fenced.run(name, this::note);
        assertThat(notes()).isEqualTo(2);
    }

    @Test
    void laterHolderOfOneOfSeveralNamesRefusesIt() {
        assertFenced(() -> fenced.runAll(List.of("another", name), () -> {
            note();
            laterHolderBegins();
        }));

        assertThat(notes()).isZero();
    }

    @Test
    void reentryRaisesNothingAndIsRefusedWithTheOuterCall() {
        assertFenced(() -> fenced.run(name, () -> {
            fenced.run(name, this::note);
            laterHolderBegins();
        }));

        assertThat(notes()).isZero();
    }

    @Test
    void jobOfSeveralTransactionsStopsAtTheFirstAfterALaterHolder() {
        assertFenced(() -> fenced.runUnfenced(name, () -> {
            fenced.run(name, this::note);
            fenced.run(name, this::note);
            laterHolderBegins();
            fenced.run(name, this::note);
        }));

        assertThat(notes()).isEqualTo(2);
    }

    @Test
    void laterHolderWaitsForTheCallersTransactionAndReadsWhatItWrote() throws Exception {
        CompletableFuture<Void> later = transaction().execute(status -> {
            fenced.run(name, this::note);
            fenced.run(name, this::note);
            CompletableFuture<Void> copy = CompletableFuture.runAsync(() -> laterHolderRuns(
                    database, name, "INSERT INTO notes SELECT * FROM notes WHERE name = '" + name + "'"));
            Poll.until("the later holder to wait.", database::hasRowWaiter);
            return copy;
        });

        later.get(60, SECONDS);
        assertThat(notes()).isEqualTo(4);
    }

    @Test
    void staleHolderIsRefusedInTheCallersTransaction() {
        assertFenced(() -> fenced.runUnfenced(name, () -> {
            laterHolderBegins();
            transaction().executeWithoutResult(status -> {
                note();
                fenced.run(name, this::note);
            });
        }));

        assertThat(notes()).isZero();
    }

    @Test
    void callersSnapshotIsRefusedEvenUnderTheSameLock() {
        TransactionTemplate snapshot = transaction();
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        assertThatIllegalStateException()
                .isThrownBy(() -> fenced.runUnfenced(
                        name, () -> snapshot.executeWithoutResult(status -> fenced.run(name, this::note))))
                .withMessageContaining("comes too late");
    }

    @Test
    void callersReadOnlyTransactionIsRefused() {
        TransactionTemplate reading = transaction();
        reading.setReadOnly(true);

        assertThatIllegalStateException()
                .isThrownBy(() -> reading.executeWithoutResult(status -> fenced.run(name, this::note)))
                .withMessageContaining("read-only transaction");
    }

    @Test
    void transactionThatHasCommittedIsNotJoined() {
        TransactionSynchronization callback = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                fenced.run(name, () -> note());
            }
        };

        assertThatIllegalStateException()
                .isThrownBy(() -> transaction()
                        .executeWithoutResult(
                                status -> TransactionSynchronizationManager.registerSynchronization(callback)))
                .withMessageContaining("a transaction that has ended");
        assertThat(notes()).isZero();
    }

    @Test
    void connectionGoesBackToThePoolWithoutTheIdleTimeout() {
        String timeout =
                database.isMariaDb() ? "SELECT @@idle_transaction_timeout" : "SHOW idle_in_transaction_session_timeout";
        JdbcTemplate jdbc = app.getBean(JdbcTemplate.class);

        fenced.run(
                name,
                () -> assertThat(jdbc.queryForObject(timeout, String.class)).startsWith("30"));
        assertThat(jdbc.queryForObject(timeout, String.class)).isEqualTo("0");

        assertFenced(() -> fenced.run(name, this::laterHolderBegins));
        assertThat(jdbc.queryForObject(timeout, String.class)).isEqualTo("0");
    }

    TransactionTemplate transaction() {
        TransactionTemplate template = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
        template.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        return template;
    }
}
