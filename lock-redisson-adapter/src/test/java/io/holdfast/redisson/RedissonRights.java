package io.holdfast.redisson;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The ACL rules that the manual asks for on Redisson's behalf. */
final class RedissonRights {
    static final List<String> BEYOND_THE_PROTOCOL = under(
            "# The Redisson adapter",
            "# On a cluster, and for the adapter, from Redis 7 on",
            "# The adapter, where WAITAOF exists");

    static final List<String> ON_A_CLUSTER = Stream.concat(
                    BEYOND_THE_PROTOCOL.stream(), under("# The adapter on a cluster").stream())
            .toList();

    private RedissonRights() {}

    private static List<String> under(String... comments) {
        try {
            List<String> manual = Files.readAllLines(Path.of("../docs/backends.md"));
            return Stream.of(comments)
                    .map(comment -> manual.subList(manual.indexOf(comment), manual.size())
                            .get(1))
                    .flatMap(line ->
                            Stream.of(line.replace("ACL SETUSER locks ", "").split(" ")))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
