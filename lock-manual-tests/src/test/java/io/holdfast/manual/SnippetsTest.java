package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.manual.Page.Snippet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnippetsTest {
    @TempDir
    Path classes;

    @Test
    void everyJavaSnippetCompiles() throws IOException {
        List<Snippet> snippets = Page.all().stream()
                .flatMap(page -> page.snippets("java").stream())
                .toList();

        assertThat(snippets).extracting(Snippet::page).contains("README.md", "docs/usage.md");
        assertThat(SnippetCompiler.compile(snippets, classes))
                .as("A snippet's variables come from Surroundings, and its imports from SnippetCompiler")
                .isEmpty();
    }

    @Test
    void mistakeIsReportedAtItsLineOfThePage() {
        Page page = new Page("page.md", """
                ```java
                locks.lock("a").tryAcquire();
                locks.lock("a").seize();
                ```

                - In a list:
                  ```java
                  import java.math.BigDecimal;

                  @Locked(name = "a", patience = "5s")
                  public void ship(BigDecimal weight) {}
                  ```
                """);

        assertThat(SnippetCompiler.compile(page.snippets("java"), classes))
                .satisfiesExactlyInAnyOrder(
                        error -> assertThat(error).startsWith("page.md:3: ").contains("seize"),
                        error -> assertThat(error).startsWith("page.md:10: ").contains("patience"));
    }
}
