package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.manual.Page.Snippet;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Readers copy this page's SQL, which the compiler cannot check. So it is run. */
class FencingTest {
    private static final long ID = 7;
    private static final long OLD_TOKEN = (1L << 53) - 2;
    private static final long NEW_TOKEN = OLD_TOKEN + 1;

    @Test
    void staleHolderIsRefusedOnceItsSuccessorHasRead(@TempDir Path classes) throws Exception {
        Page page = Page.read("docs/fencing.md");
        Snippet snippet = page.snippets("java").get(0);
        assertThat(SnippetCompiler.compile(List.of(snippet), classes)).isEmpty();

        try (SingleConnectionDataSource database = new SingleConnectionDataSource("jdbc:h2:mem:", true);
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            JdbcTemplate jdbc = new JdbcTemplate(database);
            jdbc.execute("CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT)");
            jdbc.update("INSERT INTO accounts VALUES (?, 100)", ID);
            jdbc.execute(page.snippets("sql").get(0).code());
            Constructor<?> constructor = loader.loadClass(SnippetCompiler.className(snippet) + "$Accounts")
                    .getDeclaredConstructor(JdbcTemplate.class);
            constructor.setAccessible(true);
            Object accounts = constructor.newInstance(jdbc);

            assertThat(call(accounts, "balance", ID, OLD_TOKEN)).isEqualTo(100L);
            assertThat(call(accounts, "balance", ID, NEW_TOKEN)).isEqualTo(100L);
            assertThatThrownBy(() -> call(accounts, "setBalance", ID, 1L, OLD_TOKEN))
                    .hasCauseInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> call(accounts, "balance", ID, OLD_TOKEN))
                    .hasCauseInstanceOf(IllegalStateException.class);
            call(accounts, "setBalance", ID, 2L, NEW_TOKEN);
            assertThat(call(accounts, "balance", ID, NEW_TOKEN)).isEqualTo(2L);
        }
    }

    private static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        Method method = Arrays.stream(target.getClass().getDeclaredMethods())
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow();
        method.setAccessible(true);
        return method.invoke(target, arguments);
    }
}
