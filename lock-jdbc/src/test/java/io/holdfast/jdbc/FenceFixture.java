package io.holdfast.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.sql.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * An account, and two clients with a pool of one connection each. Their locks are in different databases of Redis, so an earlier
 * holder still believes that it has its lock when a later one begins, and only the fence can stop it.
 */
abstract class FenceFixture {
    static final Duration SOON = Duration.ofSeconds(60);
    private static final RedisServer REDIS = RedisServer.start();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(REDIS::close));
    }

    final Database database = newDatabase();
    final String prefix = UUID.randomUUID() + ":";
    private final List<AutoCloseable> opened = new ArrayList<>();
    LockClient alice;
    LockClient bob;
    HikariDataSource alicesPool;
    Fence alicesFence;
    Fence bobsFence;

    abstract Database newDatabase();

    @BeforeEach
    void open() {
        database.execute("CREATE TABLE account (balance BIGINT); INSERT INTO account VALUES (0)");
        alice = client(0, prefix);
        bob = client(1, prefix);
        alicesPool = pool(database.url());
        alicesFence = Fence.on(alicesPool);
        bobsFence = Fence.on(pool(database.url()));
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    LockClient client(int redisDatabase, String keyPrefix) {
        Topology topology = Topology.single("redis://127.0.0.1:" + REDIS.port() + "/" + redisDatabase)
                .withRecoveryGrace(Duration.ZERO)
                .withCommandTimeout(Duration.ofSeconds(30));
        LockClient client = LockClient.builder(JedisBackend.connect(topology))
                .keyPrefix(keyPrefix)
                .closeGrace(Duration.ZERO)
                .build();
        opened.add(client);
        return client;
    }

    HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(1);
        opened.add(pool);
        return pool;
    }

    /** Deletes Alice's lock in Redis. She does not find out until she asks. */
    void removeAlicesLock(String name) {
        REDIS.call("DEL", prefix + name);
    }

    static LockHandle take(DistributedLock lock) {
        return lock.acquireAsync(SOON).join();
    }

    /** Has Bob begin a transaction under this lock, which he then frees. */
    void bobBegins(DistributedLock lock) throws SQLException {
        try (LockHandle held = take(lock)) {
            bobsFence.transact(held, connection -> null);
        }
    }

    static long deposit(Connection connection) throws SQLException {
        long balance = number(connection, "SELECT balance FROM account") + 1;
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate("UPDATE account SET balance = " + balance);
        }
        return balance;
    }

    static long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    long balance() {
        return database.number("SELECT balance FROM account");
    }

    static void assertLost(LossCause cause, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        lost -> assertThat(lost.lossCause()).isEqualTo(cause));
    }

    static <T> FutureTask<T> inBackground(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        new Thread(task).start();
        return task;
    }
}
