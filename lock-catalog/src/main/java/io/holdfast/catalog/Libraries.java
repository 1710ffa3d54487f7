package io.holdfast.catalog;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;

/** The libraries that the built-in candidates are made of, under the names that results give them. */
public final class Libraries {
    private Libraries() {}

    /** This build's version of each. */
    public static Map<String, String> versions() throws IOException {
        Properties properties = new Properties();
        try (InputStream in = Objects.requireNonNull(Libraries.class.getResourceAsStream("versions.properties"))) {
            properties.load(in);
        }
        Map<String, String> versions = new TreeMap<>();
        properties.forEach((name, version) -> versions.put(name.toString(), version.toString()));
        return versions;
    }

    /** Those of one candidate, beginning with the one that has the lock; empty unless it is built in. */
    public static List<String> of(String candidateId) {
        return switch (candidateId) {
            case "jedis", "jedis-fair" -> List.of("holdfast", "jedis");
            case "lettuce", "lettuce-fair" -> List.of("holdfast", "lettuce");
            case "redisson-adapter" -> List.of("holdfast", "redisson");
            case "redisson", "redisson-fair", "redisson-fenced" -> List.of("redisson");
            case "spring", "spring-spin", "spring-default" ->
                List.of("spring-integration", "spring-data-redis", "lettuce");
            case "shedlock", "shedlock-safe" -> List.of("shedlock", "spring-data-redis", "lettuce");
            case "zookeeper" -> List.of("curator", "zookeeper");
            case "postgres" -> List.of("postgresql-jdbc", "hikaricp");
            case "etcd" -> List.of("jetcd");
            case "v1", "setnx", "v2", "v3", "v4", "v4-pipelined", "no-lock" -> List.of("jedis");
            default -> List.of();
        };
    }
}
