package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.LossCause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page quotes every message of the libraries in the first column of a table, and quotes nothing else there. */
class TroubleshootingTest {
    private static final List<String> MODULES = List.of(
            "lock-core",
            "lock-jedis",
            "lock-lettuce",
            "lock-redisson-adapter",
            "lock-jdbc",
            "lock-memory",
            "lock-micrometer",
            "lock-shedlock",
            "lock-reactor",
            "lock-spring-boot-starter");

    /** Their texts are lists of script files, SQL, and descriptions of meters. */
    private static final Set<String> FILES_WITHOUT_MESSAGES =
            Set.of("Scripts.java", "Dialect.java", "FenceTable.java", "GroupMeters.java", "RecoveryMeters.java");

    /** Texts that only look like messages: what Redis or Redisson says, and names for a server or an argument. */
    private static final Pattern NO_MESSAGE = Pattern.compile(String.join(
            "|",
            "[A-Z]+\\|.*",
            "ERR …",
            "ERR max number of clients",
            "cluster support disabled",
            ", with args beginning with.*",
            "master node is undefined",
            "the cluster of …",
            "the Jedis (client|pool)",
            "the replicated master",
            "lock path's segment …"));

    /** These stay inside the libraries, or are only the cause of another. */
    private static final Set<String> NEVER_THROWN_TO_CALLERS = Set.of(
            "ClosedChannelException",
            "CompletionException",
            "ErrorReplyException",
            "IOException",
            "JedisConnectionException",
            "NodeException",
            "RedisException",
            "TimeoutException",
            "UncheckedIOException",
            "UnknownHostException");

    private static Page page;
    private static List<String> quotes;
    private static Messages messages;

    @BeforeAll
    static void readPageAndSources() throws IOException {
        page = Page.read("docs/troubleshooting.md");
        quotes = page.firstColumnCode();
        List<Path> sources = new ArrayList<>();
        for (String module : MODULES) {
            try (Stream<Path> files = Files.walk(Page.ROOT.resolve(module).resolve("src/main/java"))) {
                files.filter(file -> file.toString().endsWith(".java"))
                        .filter(file -> !FILES_WITHOUT_MESSAGES.contains(
                                file.getFileName().toString()))
                        .forEach(sources::add);
            }
        }
        messages = Messages.in(sources);
    }

    @Test
    void everyMessageIsQuoted() {
        assertThat(messages.texts())
                .isNotEmpty()
                .filteredOn(text -> !NO_MESSAGE.matcher(text).matches())
                .filteredOn(text -> quotes.stream().noneMatch(quote -> identifies(quote, text)))
                .as("Messages that need a row in " + page.name())
                .isEmpty();
    }

    @Test
    void everyQuoteIsStillAMessage() {
        assertThat(quotes)
                .isNotEmpty()
                .filteredOn(quote -> messages.texts().stream().noneMatch(text -> identifies(quote, text)))
                .as("Quotes in " + page.name() + " that are too short, or that no source has")
                .isEmpty();
    }

    @Test
    void everyExceptionReasonAndCauseIsNamed() {
        Stream<String> exceptions =
                messages.exceptions().stream().filter(type -> !NEVER_THROWN_TO_CALLERS.contains(type));
        Stream<String> constants = Stream.concat(Stream.of(Reason.values()), Stream.of(LossCause.values()))
                .map(constant -> constant.name());

        assertThat(Stream.concat(exceptions, constants))
                .filteredOn(name -> !page.text().contains("`" + name + "`"))
                .as("Names that " + page.name() + " lacks")
                .isEmpty();
    }

    @Test
    void messagesAreFoundWhereverTheyStand(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Sample.java"), """
                class Sample {
                    static final String KEPT = "kept in a constant";

                    void run(String name) {
                        LOG.debug("Too quiet to count.");
                        LOG.warn("Lost {}.", name);
                        refuse("given to " + "a helper", "key");
                        throw new OddException(name + " broke" + (late ? "far too late" : "."));
                    }
                }
                """);

        Messages found = Messages.in(List.of(source));

        assertThat(found.texts())
                .containsExactlyInAnyOrder(
                        "kept in a constant", "Lost ….", "given to a helper", "… broke…", "far too late");
        assertThat(found.exceptions()).containsExactly("OddException");
    }

    /** A word or two would also match messages that nobody has written yet. */
    private static boolean identifies(String quote, String text) {
        return text.contains(quote) && Messages.words(quote) >= Math.min(Messages.SENTENCE, Messages.words(text));
    }
}
