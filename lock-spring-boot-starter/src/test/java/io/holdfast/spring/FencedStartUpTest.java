package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.PostgresServer;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.SimpleTransactionStatus;
import reactor.core.publisher.Mono;

/** What cannot be fenced stops the start. */
class FencedStartUpTest {
    private static final Database DATABASE = PostgresServer.sharedDatabase();

    @ParameterizedTest
    @ValueSource(classes = {NoTransaction.class, Supports.class, ReadOnly.class})
    void methodWithoutAWritingTransaction(Class<?> bean) {
        assertThat(on(DATABASE.url(), bean).startUpFailure()).hasStackTraceContaining("Make it @Transactional");
    }

    @ParameterizedTest
    @ValueSource(classes = {Staged.class, Reactive.class})
    void methodWhoseWorkOutlastsItsCall(Class<?> bean) {
        assertThat(on(DATABASE.url(), bean).startUpFailure()).hasStackTraceContaining("only a blocking method");
    }

    @Test
    void managerThatIsNotForJdbc() {
        App app = App.of(FenceFixture.Fenced.class, OtherManager.class).using("Transaction");

        assertThat(app.startUpFailure()).hasMessageContaining("for JDBC or JPA");
    }

    @Test
    void idleTimeoutWithoutAUnit() {
        App app = on(DATABASE.url(), FenceFixture.Fenced.class).with("holdfast.fence.idle-timeout=30");

        assertThat(app.startUpFailure()).hasStackTraceContaining("from a second to a day");
    }

    @Test
    void userWhoMayNotCreateTheTable() {
        String password = UUID.randomUUID().toString();
        DATABASE.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE USER clerk PASSWORD '" + password + "'");
        String url = DATABASE.url().replaceAll("user=.*", "user=clerk&password=" + password);

        assertThat(on(url, FenceFixture.Fenced.class).startUpFailure())
                .hasMessageContaining("CREATE TABLE IF NOT EXISTS holdfast_fence (");
    }

    private static App on(String url, Class<?> bean) {
        return App.of(bean)
                .using("DataSource|DataSourceTransactionManager|Transaction")
                .with("spring.datasource.url=" + url);
    }

    static class NoTransaction {
        @Locked(name = "a", fenced = true)
        public void run() {}
    }

    static class Supports {
        @Locked(name = "a", fenced = true)
        @Transactional(propagation = Propagation.SUPPORTS)
        public void run() {}
    }

    static class ReadOnly {
        @Locked(name = "a", fenced = true)
        @Transactional(readOnly = true)
        public void run() {}
    }

    static class Staged {
        @Locked(name = "a", fenced = true)
        @Transactional
        public CompletableFuture<Void> run() {
            return CompletableFuture.completedFuture(null);
        }
    }

    static class Reactive {
        @Locked(name = "a", fenced = true)
        @Transactional
        public Mono<Void> run() {
            return Mono.empty();
        }
    }

    static class OtherManager implements PlatformTransactionManager {
        @Override
        public TransactionStatus getTransaction(TransactionDefinition definition) {
            return new SimpleTransactionStatus();
        }

        @Override
        public void commit(TransactionStatus status) {}

        @Override
        public void rollback(TransactionStatus status) {}
    }
}
