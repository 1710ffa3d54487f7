package io.holdfast.testkit.internal;

import java.util.List;
import java.util.stream.Stream;

/**
 * Lines of redis.conf for every data server of every deployment that this JVM starts. They are kept in a system
 * property, so that a child JVM can be given the same.
 */
public final class SharedRedisConfig {
    private static final String PROPERTY = "holdfast.redis.config";
    private static final String SEPARATOR = ";";

    private SharedRedisConfig() {}

    /** No line may have a semicolon or a secret: a child's command line shows them all. */
    public static void set(List<String> lines) {
        System.setProperty(PROPERTY, String.join(SEPARATOR, lines));
    }

    /** A master without replicas gets no {@code min-replicas-to-write}, under which it would refuse every write. */
    public static List<String> lines(boolean withReplicas) {
        return Stream.of(System.getProperty(PROPERTY, "").split(SEPARATOR, -1))
                .filter(line -> !line.isEmpty())
                .filter(line -> withReplicas || !line.matches("min-(replicas|slaves)-to-write .*"))
                .toList();
    }

    /** The option that gives a child JVM these lines. */
    public static String jvmOption() {
        return "-D" + PROPERTY + "=" + System.getProperty(PROPERTY, "");
    }
}
