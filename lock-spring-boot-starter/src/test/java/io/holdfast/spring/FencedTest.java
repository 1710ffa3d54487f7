package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.spring.bank.Account;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.MariaDbServer;
import io.holdfast.testkit.internal.sql.PostgresServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Fenced methods with JDBC and with JPA, on each database. */
class FencedTest {

    @Nested
    class JdbcOnPostgres extends WithJdbc {
        @Override
        Database newDatabase() {
            return PostgresServer.sharedDatabase();
        }
    }

    @Nested
    @Tag("full")
    class JdbcOnMariaDb extends WithJdbc {
        @Override
        Database newDatabase() {
            return MariaDbServer.sharedDatabase();
        }
    }

    @Nested
    class JpaOnPostgres extends WithJpa {
        @Override
        Database newDatabase() {
            return PostgresServer.sharedDatabase();
        }
    }

    @Nested
    @Tag("full")
    class JpaOnMariaDb extends WithJpa {
        @Override
        Database newDatabase() {
            return MariaDbServer.sharedDatabase();
        }
    }

    abstract static class WithJdbc extends FencedOnOneConnection {
        @Override
        App describe() {
            return super.describe().using("DataSourceTransactionManager");
        }
    }

    abstract static class WithJpa extends FencedOnOneConnection {
        @Override
        App describe() {
            return super.describe()
                    .using("HibernateJpa")
                    .with("spring.jpa.hibernate.ddl-auto=create")
                    .with("spring.jpa.properties.hibernate.cache.use_second_level_cache=false")
                    .prepared(context -> AutoConfigurationPackages.register(context, Account.class.getPackageName()));
        }

        @Test
        void changeThatIsNotYetFlushedIsRefused() {
            inView(account -> assertFenced(() -> fenced.run(name, () -> {
                account.balance++;
                laterHolderBegins();
            })));

            assertThat(balance()).isZero();
        }

        /** A call under the same lock keeps the view's connection, which is the only one. */
        @Test
        void viewThatHoldsItsConnectionLendsItToTheFence() {
            inView(account -> fenced.runUnfenced(name, () -> fenced.run(name, () -> account.balance++)));

            assertThat(balance()).isOne();
        }

        @Test
        void viewSeesACommitForWhichTheFenceHadToWait() {
            inView(account -> {
                var earlier =
                        earlierHolderCommitsOnceAwaited("UPDATE account SET balance = 10 WHERE name = '" + name + "'");
                fenced.run(name, () -> account.balance++);
                earlier.join();
            });

            assertThat(balance()).isEqualTo(11);
        }

        /** Stands for a holder that has passed its check, and is stopped before its commit. */
        private CompletableFuture<Void> earlierHolderCommitsOnceAwaited(String write) {
            laterHolderBegins();
            try {
                Connection connection = DriverManager.getConnection(database.url());
                connection.setAutoCommit(false);
                connection.createStatement().execute(write + "; UPDATE holdfast_fence SET raised_at = raised_at + 1");
                return CompletableFuture.runAsync(() -> {
                    try (connection) {
                        Poll.until("the fence to wait.", database::hasRowWaiter);
                        connection.commit();
                    } catch (SQLException failure) {
                        throw new AssertionError(failure);
                    }
                });
            } catch (SQLException failure) {
                throw new AssertionError(failure);
            }
        }

        /** Binds an entity manager as open-in-view does, and loads a new account into it. */
        private void inView(Consumer<Account> caller) {
            database.execute("INSERT INTO account (name, balance) VALUES ('" + name + "', 0)");
            EntityManagerFactory factory = app.getBean(EntityManagerFactory.class);
            try (EntityManager view = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
                caller.accept(view.find(Account.class, name));
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }
        }

        private long balance() {
            return database.number("SELECT balance FROM account WHERE name = '" + name + "'");
        }
    }
}
