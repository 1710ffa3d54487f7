package io.holdfast.jdbc;

import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.MariaDbServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class MariaDbFenceTest extends OnAServer {
    @Override
    Database newDatabase() {
        return MariaDbServer.sharedDatabase();
    }

    @Override
    String idleTimeout() {
        return "SELECT @@idle_transaction_timeout";
    }

    @Override
    String setIdleTimeout(int seconds) {
        return "SET idle_transaction_timeout = " + seconds;
    }

    @Override
    String ageEveryRow() {
        return "CREATE TRIGGER age BEFORE INSERT ON holdfast_fence FOR EACH ROW SET NEW.raised_at = 0";
    }

    @Override
    void createUser(String name, String password) {
        database.execute("GRANT ALL ON account TO %s IDENTIFIED BY '%s'".formatted(name, password));
    }

    /** That is the default from 11.6 on. */
    @Test
    void snapshotIsolationRefusesNoCompatibleHolder() throws Exception {
        alicesPool.setConnectionInitSql("SET innodb_snapshot_isolation = ON");

        onlyALaterHolderThatConflictsRefuses();
    }
}
