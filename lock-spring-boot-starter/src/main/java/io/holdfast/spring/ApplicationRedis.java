package io.holdfast.spring;

import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.spi.LockBackend;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/**
 * Finds the servers and the client library that the application has set up. The lock opens its own connections to them,
 * since Spring's are stopped before the last locks are released, and may be busy when a renewal is due.
 */
final class ApplicationRedis {
    private static final String SETTINGS = "spring.data.redis.";

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final HoldfastProperties properties;

    ApplicationRedis(ConfigurableListableBeanFactory beans, Environment environment, HoldfastProperties properties) {
        this.beans = beans;
        this.environment = environment;
        this.properties = properties;
    }

    LockBackend connect() {
        Topology topology = topology();
        if (mayUse("lettuce", "io.lettuce.core.RedisClient")) {
            return LettuceBackend.connect(topology);
        }
        if (mayUse("jedis", "redis.clients.jedis.Jedis")) {
            return JedisBackend.connect(topology);
        }
        throw new IllegalStateException("Holdfast has no Redis client. Add io.lettuce:lettuce-core or "
                + "redis.clients:jedis, whichever spring.data.redis.client-type names if it is set.");
    }

    Topology topology() {
        return properties.applyTo(beans.getBeanProvider(Topology.class)
                .getIfAvailable(() -> properties.redlock().uris().isEmpty() ? ofSpringData() : redlock()));
    }

    private Topology redlock() {
        Topology masters = Topology.redlock(properties.redlock().uris().toArray(String[]::new));
        String bundle = properties.redlock().sslBundle();
        return bundle == null || bundle.isEmpty()
                ? masters
                : ConnectionDetails.secured(
                        masters, beans.getBean(SslBundles.class).getBundle(bundle));
    }

    private Topology ofSpringData() {
        Optional<Class<?>> type = RuntimeInterface.find(
                "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails",
                "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails");
        Object details = type.isPresent() ? beans.getBeanProvider(type.get()).getIfAvailable() : null;
        if (details == null) {
            throw noAddress("Boot's Redis auto-configuration is excluded. Include it");
        }
        if (isOnlyTheDefault(details) && isSetUpInCode()) {
            throw noAddress("the application sets up its connection in a bean, which Holdfast cannot read. "
                    + "Set spring.data.redis.* too");
        }
        return new ConnectionDetails(details, setting("url").startsWith("rediss:")).topology();
    }

    private boolean isOnlyTheDefault(Object details) {
        // Boot calls the class PropertiesRedisConnectionDetails, or PropertiesDataRedisConnectionDetails.
        return details.getClass().getSimpleName().startsWith("Properties")
                && Stream.of("url", "host", "port", "sentinel.master", "cluster.nodes", "cluster.nodes[0]")
                        .allMatch(name -> setting(name).isEmpty());
    }

    /** Then localhost would be a guess, and each instance might lock on a server of its own. */
    private boolean isSetUpInCode() {
        return Stream.of(RedisConnectionFactory.class, RedisConfiguration.class)
                .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
                .map(name -> beans.containsBeanDefinition(name)
                        ? beans.getBeanDefinition(name).getFactoryBeanName()
                        : null)
                .anyMatch(maker -> maker == null || !maker.startsWith("org.springframework.boot."));
    }

    private boolean mayUse(String client, String className) {
        return (setting("client-type").isEmpty() || setting("client-type").equals(client))
                && ClassUtils.isPresent(className, beans.getBeanClassLoader());
    }

    private String setting(String name) {
        return environment.getProperty(SETTINGS + name, "").strip().toLowerCase(Locale.ROOT);
    }

    private static IllegalStateException noAddress(String causeAndCure) {
        return new IllegalStateException("Holdfast does not know where Redis is: " + causeAndCure
                + ", or define a bean of type io.holdfast.Topology.");
    }
}
