package io.holdfast.bench.results;

import com.sun.management.OperatingSystemMXBean;
import io.holdfast.catalog.Libraries;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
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
 * @param redisSettings the lines of {@code --redis-conf} that changed a setting; null if there are none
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

    public List<String> redisSettingsOrNone() {
        return redisSettings == null ? List.of() : redisSettings;
    }

    /** Delays the detection until the arguments are known to be good. */
    public interface Source {
        Environment get() throws IOException;
    }

    /** Starts a Redis server to ask its version, which also shows early that one can be started. */
    public static Environment detect() throws IOException {
        return withRedis(serverVersion());
    }

    /** For a run on a server whose version is known. */
    public static Environment withRedis(String version) throws IOException {
        return new Environment(
                cpuModel(),
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 20,
                System.getProperty("os.name") + " " + System.getProperty("os.arch"),
                System.getProperty("java.vm.name") + " " + System.getProperty("java.version"),
                version,
                null,
                null,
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

    private static String serverVersion() {
        try (RedisServer server = RedisServer.start()) {
            Map<String, String> info = server.info("server");
            return info.containsKey("valkey_version")
                    ? "Valkey " + info.get("valkey_version")
                    : "Redis " + info.get("redis_version");
        }
    }
}
