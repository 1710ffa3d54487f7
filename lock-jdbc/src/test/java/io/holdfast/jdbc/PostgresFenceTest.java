package io.holdfast.jdbc;

import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.PostgresServer;

class PostgresFenceTest extends OnAServer {
    @Override
    Database newDatabase() {
        return PostgresServer.sharedDatabase();
    }

    @Override
    String idleTimeout() {
        return "SELECT setting::bigint / 1000 FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'";
    }

    @Override
    String setIdleTimeout(int seconds) {
        return "SET idle_in_transaction_session_timeout = " + seconds * 1000;
    }

    @Override
    String ageEveryRow() {
        return """
                CREATE FUNCTION age() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.raised_at = 0; RETURN NEW; END $$;
                CREATE TRIGGER age BEFORE INSERT ON holdfast_fence FOR EACH ROW EXECUTE FUNCTION public.age()
                """;
    }

    @Override
    void createUser(String name, String password) {
        database.execute(
                "REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE USER %1$s PASSWORD '%2$s'; GRANT ALL ON account TO %1$s"
                        .formatted(name, password));
    }
}
