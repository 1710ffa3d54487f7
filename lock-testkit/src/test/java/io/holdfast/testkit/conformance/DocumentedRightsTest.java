package io.holdfast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The suite's jar cannot read the manual, so it has a copy of the rights. This holds the two together. */
class DocumentedRightsTest {
    private static final Path SCRIPTS = Path.of("../lock-core/src/main/resources/io/holdfast/internal/protocol");

    /** Not {@code pcall}, which is for what a script can do without. */
    private static final Pattern NEEDED = Pattern.compile("\\bcall\\('(\\w+)'");

    @Test
    void suiteGivesItsUserExactlyWhatTheManualSays() throws IOException {
        List<String> manual = Files.readAllLines(Path.of("../docs/backends.md"));

        assertThat(manual)
                .containsSequence(
                        "# Every backend",
                        "ACL SETUSER locks on >secret " + String.join(" ", AclUser.documentedRights("lock:")))
                .containsSequence("# On a cluster", "ACL SETUSER locks " + String.join(" ", AclUser.CLUSTER_RIGHTS))
                .containsSequence(
                        "# On a cluster, and for the adapter, from Redis 7 on",
                        "ACL SETUSER locks " + String.join(" ", AclUser.SHARD_CHANNEL_RIGHTS));
    }

    @Test
    void evenTheRarestBranchOfAScriptNeedsNoOtherCommand() throws IOException {
        List<String> needed = new ArrayList<>();
        try (Stream<Path> scripts = Files.walk(SCRIPTS).filter(Files::isRegularFile)) {
            for (Path script : scripts.toList()) {
                NEEDED.matcher(Files.readString(script))
                        .results()
                        .forEach(call -> needed.add("+" + call.group(1).toLowerCase(Locale.ROOT)));
            }
        }

        assertThat(needed).isNotEmpty().isSubsetOf(AclUser.documentedRights("lock:"));
    }
}
