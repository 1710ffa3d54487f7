package io.holdfast.spring;

import io.holdfast.Topology;
import io.holdfast.spi.RedisEndpoint;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/**
 * Reads Boot's description of the application's Redis, which stands for the {@code spring.data.redis} properties or for a
 * service connection. Boot 3.5 and 4 give it different types with nearly the same properties, so it is read by name.
 */
final class ConnectionDetails {
    private static final int REDIS_PORT = 6379;

    private final BeanWrapper details;
    private final boolean urlHasTls;

    ConnectionDetails(Object bean, boolean urlHasTls) {
        this.details = PropertyAccessorFactory.forBeanPropertyAccess(bean);
        this.urlHasTls = urlHasTls;
    }

    static Topology secured(Topology topology, SslBundle bundle) {
        return topology.withTrustManagers(bundle.getManagers().getTrustManagerFactory())
                .withKeyManagers(bundle.getManagers().getKeyManagerFactory());
    }

    /** Chooses among the arrangements in Boot's own order. */
    Topology topology() {
        String kind = has("sentinel") ? "sentinel" : has("cluster") ? "cluster" : "standalone";
        if (kind.equals("standalone") && has("masterReplica")) {
            throw new IllegalStateException("Locks need the master, and spring.data.redis.masterreplica does not say "
                    + "which node that is. Use Sentinel, or define a bean of type io.holdfast.Topology.");
        }
        // Boot 3.5 keeps the bundle with the addresses.
        SslBundle bundle = (SslBundle) get(details.isReadableProperty("sslBundle") ? "sslBundle" : kind + ".sslBundle");
        String start = (bundle != null || urlHasTls ? "rediss://" : "redis://") + login();
        Topology topology = switch (kind) {
            case "sentinel" -> sentinel(start);
            case "cluster" -> Topology.cluster(nodeUris(start, "cluster.nodes", ""));
            default -> Topology.single(start + address(require("standalone")) + "/" + require("standalone.database"));
        };
        return bundle == null ? topology : secured(topology, bundle);
    }

    private Topology sentinel(String start) {
        Topology topology = Topology.sentinel(
                (String) require("sentinel.master"),
                nodeUris(start, "sentinel.nodes", "/" + require("sentinel.database")));
        String password = text("sentinel.password");
        return password == null ? topology : topology.withSentinelCredentials(text("sentinel.username"), password);
    }

    private String[] nodeUris(String start, String nodes, String end) {
        return ((List<?>) require(nodes))
                .stream().map(node -> start + address(node) + end).toArray(String[]::new);
    }

    private String login() {
        String password = text("password");
        return password == null ? "" : encode(Objects.toString(text("username"), "")) + ":" + encode(password) + "@";
    }

    private static String address(Object server) {
        BeanWrapper parts = PropertyAccessorFactory.forBeanPropertyAccess(server);
        // An IPv6 address comes with or without its brackets, and a URL without a port gives -1.
        String host = StringUtils.deleteAny(String.valueOf(parts.getPropertyValue("host")), "[]")
                .strip();
        int port = (Integer) Objects.requireNonNull(parts.getPropertyValue("port"));
        return new RedisEndpoint(host, port == -1 ? REDIS_PORT : port, null, null, 0, false).address();
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private boolean has(String property) {
        return details.isReadableProperty(property) && get(property) != null;
    }

    private @Nullable String text(String property) {
        return get(property) instanceof String text && !text.isEmpty() ? text : null;
    }

    private Object require(String property) {
        return Objects.requireNonNull(get(property), () -> "The Redis connection has no " + property + ".");
    }

    private @Nullable Object get(String property) {
        return details.getPropertyValue(property);
    }
}
