package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LibrariesTest {
    /** The libraries whose jar has another name than they have in the results. */
    private static final Map<String, String> JARS = Map.of(
            "lettuce",
            "lettuce-core",
            "netty",
            "netty-handler",
            "spring-integration",
            "spring-integration-redis",
            "shedlock",
            "shedlock-core",
            "curator",
            "curator-recipes",
            "postgresql-jdbc",
            "postgresql",
            "hikaricp",
            "HikariCP",
            "jetcd",
            "jetcd-core");

    @Test
    void everyCandidateHasAVersion() throws IOException {
        for (Candidate candidate : Candidates.withVariants()) {
            assertThat(Libraries.of(candidate.id()))
                    .as(candidate.id())
                    .isNotEmpty()
                    .isSubsetOf(Libraries.versions().keySet());
        }
    }

    @Test
    void theStatedVersionsAreThoseThatRun() throws IOException {
        List<String> classPath = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        Map<String, String> versions = Libraries.versions();
        versions.remove("holdfast");

        assertThat(versions)
                .allSatisfy((library, version) -> assertThat(classPath)
                        .anyMatch(jar -> jar.endsWith(JARS.getOrDefault(library, library) + "-" + version + ".jar")));
    }
}
