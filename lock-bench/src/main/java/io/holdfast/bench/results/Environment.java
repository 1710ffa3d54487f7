package io.holdfast.bench.results;

import com.sun.management.OperatingSystemMXBean;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.Libraries;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The hardware and software of a run. Nothing here identifies the machine.
 *
 * @param redisDurability what the rig's Redis servers write to disk; null on the user's server, and in older results
 * @param redisSettings the settings that {@code --redis-conf} changed, as Redis spells them; null if there are none
 */
public record Environment(
        String cpu,
        int cores,
        long memoryMiB,
        String os,
        String jdk,
        String redis,
        @Nullable String redisDurability,
        @Nullable List<String> redisSettings,
        Map<String, String> libraries) {

    public static final String NO_DISK = Store.NO_DISK;
    public static final String SYNCED =
            "Append-only file, with appendfsync always: each write is on disk before its reply.";

    /** The key of the hardware in {@link #facts}. */
    public static final String MACHINE = "the machine";

    public List<String> redisSettingsOrNone() {
        return redisSettings == null ? List.of() : redisSettings;
    }

    /** What can make two runs differ, each under the name that a message uses for it. */
    public Map<String, String> facts() {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(MACHINE, cpu + ", " + cores + " cores, " + Math.round(memoryMiB / 1024.0) + " GiB, " + os);
        facts.put("the JDK", jdk);
        facts.put("the version of Redis", redis);
        facts.put(
                "the configuration of Redis",
                redisSettings == null ? "the rig's own" : String.join(", ", redisSettings));
        libraries.forEach((library, version) -> facts.put("the version of " + library, version));
        return facts;
    }

    /** Delays the detection until the arguments are known to be good. */
    public interface Source {
        Environment get() throws IOException;
    }

    /** Starts a Redis server to ask its version, which also shows early that one can be started. */
    public static Environment detect() throws IOException {
        try (RedisServer server = RedisServer.start()) {
            return of(server, List.of());
        }
    }

    /** For a run whose servers are like this one, which differs from the rig's default by these settings. */
    public static Environment of(RedisServer server, List<String> settings) throws IOException {
        Map<String, String> info = server.info("server");
        String version = info.containsKey("valkey_version")
                ? "Valkey " + info.get("valkey_version")
                : "Redis " + info.get("redis_version");
        return here(version, durabilityOf(server), settings.isEmpty() ? null : settings);
    }

    /** For a run on a server whose version is known. */
    public static Environment withRedis(String version) throws IOException {
        return here(version, null, null);
    }

    private static Environment here(String version, @Nullable String durability, @Nullable List<String> settings)
            throws IOException {
        return new Environment(
                cpuModel(),
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 20,
                System.getProperty("os.name") + " " + System.getProperty("os.arch"),
                System.getProperty("java.vm.name") + " " + System.getProperty("java.version"),
                version,
                durability,
                settings,
                libraryVersions());
    }

    /** The build's versions of Holdfast and of the libraries that bear on the figures. */
    public static Map<String, String> libraryVersions() throws IOException {
        Properties properties = new Properties();
        try (InputStream in = Objects.requireNonNull(Environment.class.getResourceAsStream("versions.properties"))) {
            properties.load(in);
        }
        Map<String, String> versions = new TreeMap<>(Libraries.versions());
        properties.forEach((name, version) -> versions.put(name.toString(), version.toString()));
        return versions;
    }

    private static String cpuModel() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        return (Files.isReadable(cpuInfo) ? Files.readString(cpuInfo) : "")
                .lines()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch") + " CPU");
    }

    private static String durabilityOf(RedisServer server) {
        if (server.config("appendonly").orElseThrow().equals("yes")) {
            String sync = server.config("appendfsync").orElseThrow();
            return sync.equals("always") ? SYNCED : "Append-only file, with appendfsync " + sync + ".";
        }
        String points = server.config("save").orElseThrow();
        return points.isEmpty() ? NO_DISK : "Snapshots only, with save " + points + ".";
    }
}
