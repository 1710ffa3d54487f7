package io.holdfast.jdbc;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.testkit.internal.sql.Database;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** H2 is for users' tests. This also has the refusals that need no particular database. */
class H2FenceTest extends OnAnyDatabase {
    @Override
    Database newDatabase() {
        return new Database("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000");
    }

    @Test
    void anotherDatabaseIsRefusedByName() {
        DatabaseMetaData product = stub(
                DatabaseMetaData.class,
                Map.of("getDatabaseProductName", "MySQL", "getDatabaseProductVersion", "8.4.0"));
        Connection connection = stub(Connection.class, Map.of("getMetaData", product, "getAutoCommit", true));

        assertThatThrownBy(() -> alicesFence.transact(take(alice.lock("account")), connection, FenceFixture::deposit))
                .isInstanceOf(SQLFeatureNotSupportedException.class)
                .hasMessageContaining("\"MySQL\"");
    }

    @Test
    void permitIsRefused() {
        LockHandle permit = take(alice.semaphore("exports", 3));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> alicesFence.transact(permit, FenceFixture::deposit))
                .withMessageContaining("side by side");
    }

    @Test
    void handleOfNoClientIsRefused() {
        LockHandle mock = stub(LockHandle.class, Map.of("name", "account", "remaining", SOON));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> alicesFence.transact(mock, FenceFixture::deposit))
                .withMessageContaining("cannot be fenced");
    }

    @Test
    void idleTimeoutOfZeroIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> alicesFence.withIdleTimeout(Duration.ZERO));
    }

    private static <T> T stub(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                H2FenceTest.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answers.get(method.getName())));
    }
}
