package io.holdfast.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.holdfast.LockClient;
import io.holdfast.jdbc.Fence;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.memory.InMemoryBackend;
import io.holdfast.micrometer.LockMetrics;
import io.holdfast.reactor.ReactorLocks;
import io.holdfast.redisson.RedissonBackend;
import io.holdfast.shedlock.HoldfastLockProvider;
import java.nio.file.Path;
import java.util.List;

/** The modules that applications put on their class path, and what each may bring along. */
enum LibraryModule {
    CORE(
            "lock-core",
            LockClient.class,
            List.of("org.slf4j:slf4j-api", "com.google.errorprone:error_prone_annotations"),
            List.of("com.google.errorprone.annotations..")),
    JEDIS(
            "lock-jedis",
            JedisBackend.class,
            List.of("redis.clients:jedis"),
            List.of("redis.clients..", "org.apache.commons.pool2..")),
    LETTUCE(
            "lock-lettuce",
            LettuceBackend.class,
            List.of("io.lettuce:lettuce-core"),
            List.of("io.lettuce..", "io.netty..", "reactor..")),
    REDISSON(
            "lock-redisson-adapter",
            RedissonBackend.class,
            List.of("org.redisson:redisson", "io.netty:netty-codec-redis"),
            List.of("org.redisson..", "io.netty..")),
    JDBC("lock-jdbc", Fence.class, List.of(), List.of()),
    MEMORY("lock-memory", InMemoryBackend.class, List.of(), List.of()),
    SHEDLOCK(
            "lock-shedlock",
            HoldfastLockProvider.class,
            List.of("net.javacrumbs.shedlock:shedlock-core"),
            List.of("net.javacrumbs.shedlock..")),
    REACTOR(
            "lock-reactor",
            ReactorLocks.class,
            List.of("io.projectreactor:reactor-core", "com.google.code.findbugs:jsr305"),
            List.of("reactor..", "org.reactivestreams..")),
    MICROMETER(
            "lock-micrometer",
            LockMetrics.class,
            List.of("io.micrometer:micrometer-core"),
            List.of("io.micrometer.core..", "io.micrometer.observation.."));

    private final String artifactId;
    private final Class<?> entryPoint;
    private final List<String> ownDependencies;
    private final List<String> clientPackages;
    private final JavaClasses classes;

    LibraryModule(String artifactId, Class<?> entryPoint, List<String> ownDependencies, List<String> clientPackages) {
        this.artifactId = artifactId;
        this.entryPoint = entryPoint;
        this.ownDependencies = ownDependencies;
        this.clientPackages = clientPackages;
        // By jar or directory, not by package, so that a class cannot escape a rule by its package name.
        this.classes = new ClassFileImporter()
                .importUrl(entryPoint.getProtectionDomain().getCodeSource().getLocation());
    }

    JavaClasses classes() {
        return classes;
    }

    String rootPackage() {
        return entryPoint.getPackageName();
    }

    List<String> ownDependencies() {
        return ownDependencies;
    }

    List<String> clientPackages() {
        return clientPackages;
    }

    Path directory() {
        return Path.of("..", artifactId);
    }
}
