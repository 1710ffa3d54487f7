package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.jdbc.Fence;
import io.holdfast.manual.Page.Snippet;
import io.holdfast.manual.RecipeHolder.Setting;
import io.holdfast.memory.InMemoryBackend;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.MariaDbServer;
import io.holdfast.testkit.internal.sql.PostgresServer;
import io.holdfast.testkit.internal.sql.TwoHolders;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Readers copy the manual's SQL, which the compiler cannot check. So it is run, in JVMs that are stopped past their lease. */
class FencingTest {
    private static final String ACCOUNT = """
            CREATE TABLE accounts (
                id BIGINT PRIMARY KEY, balance BIGINT, fence BIGINT DEFAULT 0, writes INT DEFAULT 0, stale_writes INT DEFAULT 0);
            INSERT INTO accounts (id, balance) VALUES (%d, 100);
            """.formatted(RecipeHolder.ID);

    /** Every write in these tests must raise the balance. One that does not was made from a stale read. */
    private static final String POSTGRESQL_AUDIT = """
            CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                NEW.writes = OLD.writes + 1;
                NEW.stale_writes = OLD.stale_writes + (NEW.balance <= OLD.balance)::int;
                RETURN NEW;
            END $$;
            CREATE TRIGGER audit BEFORE UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION audit()
            """;

    private static final String MARIADB_AUDIT = """
            CREATE TRIGGER audit BEFORE UPDATE ON accounts FOR EACH ROW
            SET NEW.writes = OLD.writes + 1, NEW.stale_writes = OLD.stale_writes + (NEW.balance <= OLD.balance)
            """;

    @TempDir
    private Path classes;

    @Test
    void tableThatAMigrationCopiesFromTheManualServesTheFence() throws Exception {
        Database database = PostgresServer.sharedDatabase();
        database.execute(Page.read("docs/fencing.md").snippets("sql").get(0).code());

        try (LockClient locks = LockClient.builder(InMemoryBackend.create()).build();
                LockHandle held = locks.lock("account").acquire(Duration.ofSeconds(60))) {
            Fence.on(new DriverManagerDataSource(database.url())).transact(held, connection -> null);

            assertThat(database.number("SELECT max(x_token) FROM holdfast_fence"))
                    .isEqualTo(held.token());
        }
    }

    @Tag("full")
    @Execution(CONCURRENT)
    @ParameterizedTest
    @CsvSource({"0, SPRING", "1, OPEN_IN_VIEW", "3, PLAIN"})
    void stoppedHolderIsFencedOnPostgres(int index, Setting setting) throws Exception {
        assertNeitherSpoilsNorBlocks(PostgresServer.sharedDatabase(), "docs/fencing.md", index, setting);
    }

    @Tag("full")
    @Execution(CONCURRENT)
    @ParameterizedTest
    @CsvSource({"0, SPRING", "1, OPEN_IN_VIEW", "3, PLAIN"})
    void stoppedHolderIsFencedOnMariaDb(int index, Setting setting) throws Exception {
        assertNeitherSpoilsNorBlocks(MariaDbServer.sharedDatabase(), "docs/fencing.md", index, setting);
    }

    @Tag("full")
    @Execution(CONCURRENT)
    @ParameterizedTest
    @CsvSource({"docs/spring.md, SPRING", "README.md, PLAIN"})
    void firstSnippetsOutlastAStoppedHolder(String page, Setting setting) throws Exception {
        assertNeitherSpoilsNorBlocks(PostgresServer.sharedDatabase(), page, 0, setting);
    }

    private void assertNeitherSpoilsNorBlocks(Database database, String page, int index, Setting setting)
            throws Exception {
        database.execute(ACCOUNT + (database.isMariaDb() ? MARIADB_AUDIT : POSTGRESQL_AUDIT));
        Runnable noStaleWrite = () -> assertThat(database.number("SELECT stale_writes FROM accounts"))
                .as("Stale writes")
                .isZero();
        try (RedisServer redis = RedisServer.start()) {
            String uri = "redis://127.0.0.1:" + redis.port();
            Snippet written = Page.read(page).snippets("java").get(index);
            Snippet recipe = new Snippet(page, written.line(), written.code().replace("redis://localhost:6379", uri));
            assertThat(SnippetCompiler.compile(List.of(recipe), classes)).isEmpty();
            String classPath = classes + File.pathSeparator + System.getProperty("java.class.path");

            try (TwoHolders holders = TwoHolders.start(
                    database,
                    setting == Setting.OPEN_IN_VIEW ? classPath : BootHolder.withoutJpa(classPath),
                    RecipeHolder.class,
                    uri,
                    setting.name(),
                    SnippetCompiler.className(recipe))) {
                holders.stopAtEveryStep(noStaleWrite);
                assertThat(holders.stopUntilTheSuccessorEnds()).isTrue();
                if (recipe.code().contains("fence")) {
                    assertThat(holders.failuresOfTheStopped())
                            .isNotEmpty()
                            .allMatch(failure -> failure.startsWith(LockLostException.class.getName()));
                }
            }
            noStaleWrite.run();
            assertThat(database.number("SELECT writes FROM accounts")).isGreaterThanOrEqualTo(4);
        }
    }
}
