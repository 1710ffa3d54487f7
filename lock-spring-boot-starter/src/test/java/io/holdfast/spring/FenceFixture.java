package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.Topology;
import io.holdfast.jdbc.Fence;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.testkit.internal.sql.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * An application with fenced methods, and a later holder. That one's locks are in another database of Redis, so the application
 * still believes that it has its lock, and only the fence can stop it.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FenceFixture {
    Database database;
    ConfigurableApplicationContext app;
    Fenced fenced;
    String name;
    private LockClient elsewhere;

    abstract Database newDatabase();

    abstract App describe();

    @BeforeAll
    void start() {
        database = newDatabase();
        database.execute("CREATE TABLE notes (name VARCHAR(64))");
        app = describe().with("spring.datasource.url=" + database.url()).start();
        fenced = app.getBean(Fenced.class);
        elsewhere = LockClient.builder(
                        LettuceBackend.connect(Topology.single("redis://127.0.0.1:" + App.REDIS.port() + "/9")
                                .withRecoveryGrace(Duration.ZERO)
                                .withCommandTimeout(Duration.ofSeconds(30))))
                .build();
    }

    @AfterAll
    void stop() {
        app.close();
        elsewhere.close();
    }

    @BeforeEach
    void chooseName() {
        name = UUID.randomUUID().toString();
    }

    void note() {
        app.getBean(JdbcTemplate.class).update("INSERT INTO notes VALUES (?)", name);
    }

    long notes() {
        return database.number("SELECT count(*) FROM notes WHERE name = '" + name + "'");
    }

    void laterHolderBegins() {
        laterHolderRuns(database, name, "SELECT 1");
    }

    void laterHolderRuns(Database where, String lock, String sql) {
        try (LockHandle held = elsewhere.lock(lock).acquireAsync(App.SOON).join()) {
            Fence.on(new DriverManagerDataSource(where.url()))
                    .transact(held, connection -> connection.createStatement().execute(sql));
        } catch (SQLException failure) {
            throw new AssertionError(failure);
        }
    }

    static void assertFenced(ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        lost -> assertThat(lost.lossCause()).isEqualTo(LossCause.FENCED));
    }

    static class Fenced {
        @Locked(name = "#{#name}", fenced = true)
        @Transactional
        public void run(String name, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#names}", fenced = true)
        @Transactional
        public void runAll(List<String> names, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#name}", fenced = true)
        @Transactional(propagation = Propagation.REQUIRES_NEW, isolation = Isolation.READ_COMMITTED)
        public void runInNew(String name, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#name}", fenced = true)
        @Transactional(propagation = Propagation.REQUIRES_NEW, isolation = Isolation.REPEATABLE_READ)
        public void runInSnapshot(String name, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#name}")
        public void runUnfenced(String name, Runnable work) {
            work.run();
        }
    }
}
