package io.holdfast.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.cli.support.BadInput;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A user's redis.conf, split into the directives that the rig may apply and the rest. Only listed directives with plain
 * values pass, so none that Redis adds later can name an address, a file or a password.
 */
record RedisConfFile(Path path, List<Directive> directives) {
    private static final int MAX_BYTES = 1 << 20;

    /** Persistence, memory, replication, connections and the server's own pace. */
    private static final Pattern APPLIED = Pattern.compile(String.join(
            "|",
            "save|appendonly|appendfsync|no-appendfsync-on-rewrite|auto-aof-rewrite-(percentage|min-size)",
            "aof-(load-truncated|use-rdb-preamble|timestamp-enabled|rewrite-incremental-fsync)",
            "stop-writes-on-bgsave-error|rdbcompression|rdbchecksum|rdb-save-incremental-fsync",
            "maxmemory(-policy|-samples|-eviction-tenacity|-clients)?|lfu-(log-factor|decay-time)|lazyfree-lazy-[a-z-]+",
            "activedefrag|active-defrag-[a-z-]+|active-expire-effort|activerehashing|jemalloc-bg-thread|disable-thp",
            "(hash|list|set|zset)-max-[a-z]+-(entries|value|size)|list-compress-depth",
            "hll-sparse-max-bytes|stream-node-max-(bytes|entries)",
            "min-(replicas|slaves)-(to-write|max-lag)|(replica|slave)-(serve-stale-data|read-only|lazy-flush|ignore-maxmemory)",
            "repl-(backlog-size|backlog-ttl|timeout|disable-tcp-nodelay|ping-(replica|slave)-period)",
            "timeout|tcp-(keepalive|backlog)|maxclients|client-(output|query)-buffer-limit|proto-max-bulk-len|databases",
            "hz|dynamic-hz|io-threads(-do-reads)?|lua-time-limit|busy-reply-threshold|notify-keyspace-events",
            "slowlog-(log-slower-than|max-len)|latency-(monitor-threshold|tracking)"));

    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_-]*");
    private static final Pattern WORD = Pattern.compile("[\"'“”‘’][^\"'“”‘’]*[\"'“”‘’]|\\S+");
    private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w$%-]{0,64}");

    /** {@code values} is empty unless the directive may be applied. */
    record Directive(String name, List<String> values) {
        boolean isApplied() {
            return !values.isEmpty();
        }

        String toLine() {
            return name + " "
                    + values.stream()
                            .map(value -> value.isEmpty() ? "\"\"" : value)
                            .collect(Collectors.joining(" "));
        }
    }

    static RedisConfFile read(Path path) throws IOException {
        List<String> lines = textOf(path).lines().toList();
        List<Directive> directives = new ArrayList<>();
        for (int number = 1; number <= lines.size(); number++) {
            String[] parts = lines.get(number - 1)
                    .replaceAll("[\\h\\uFEFF]+", " ")
                    .strip()
                    .split(" ", 2);
            String name = parts[0].toLowerCase(Locale.ROOT);
            String place = "Line " + number + " of " + Text.quote(path.toString());
            if (APPLIED.matcher(name).matches()) {
                directives.add(new Directive(name, valuesOf(parts.length == 1 ? "" : parts[1], place, name)));
            } else if (NAME.matcher(name).matches() && parts.length == 2) {
                directives.add(new Directive(name, List.of()));
            } else if (!name.isEmpty() && !name.startsWith("#")) {
                // The line is not shown, since it may be a password.
                throw new BadInput(place + " is not a line of redis.conf, which has a name, a space and a value.");
            }
        }
        return new RedisConfFile(path, directives);
    }

    private static List<String> valuesOf(String text, String place, String name) {
        List<String> values = WORD.matcher(text)
                .results()
                .map(word -> word.group())
                .takeWhile(word -> !word.startsWith("#"))
                .flatMap(word ->
                        List.of(word.replaceFirst("^[\"'“”‘’](.*)[\"'“”‘’]$", "$1")
                                        .strip()
                                        .split(" "))
                                .stream())
                .toList();
        if (values.isEmpty() || !values.stream().allMatch(PLAIN_VALUE.asMatchPredicate())) {
            throw new BadInput(place + " must give " + name + " a value of plain words or numbers.");
        }
        return values;
    }

    private static String textOf(Path path) throws IOException {
        String quoted = Text.quote(path.toString());
        if (!Files.exists(path) || Files.isDirectory(path)) {
            throw new BadInput(
                    quoted + (Files.exists(path) ? " is a folder" : " does not exist, or you may not read it")
                            + ". Name a redis.conf.");
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (AccessDeniedException e) {
            throw new BadInput("Cannot read " + quoted + ": permission denied. Name a copy that you may read.");
        }
        if (bytes.length > MAX_BYTES) {
            throw new BadInput(quoted + " is larger than 1 MiB. Name a redis.conf.");
        }
        // Windows saves "Unicode" as UTF-16, with a mark that begins with one of two bytes that UTF-8 never has.
        boolean wide = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        return new String(bytes, wide ? UTF_16 : UTF_8);
    }
}
