package io.holdfast.testkit;

import io.holdfast.Topology;
import io.holdfast.testkit.internal.Loopback;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The real servers of one {@link Layout}, on loopback. The methods about replicas and failover throw {@link
 * IllegalStateException} on a layout that has none.
 */
public final class Deployment implements AutoCloseable {
    /** The name under which the Sentinels know the master. */
    public static final String MASTER_NAME = "holdfast";

    private final Layout layout;
    private final List<RedisServer> servers;
    private final @Nullable ReplicaSet replicaSet;
    private final Set<Route> routes = ConcurrentHashMap.newKeySet();

    private Deployment(Layout layout, List<RedisServer> servers) {
        this.layout = layout;
        this.servers = List.copyOf(servers);
        this.replicaSet = layout == Layout.MASTER_REPLICA ? ReplicaSet.watch(this.servers) : null;
    }

    /**
     * Starts the servers and waits until they are ready: replicas acknowledge writes, and the Sentinels see everyone.
     *
     * @param extraConfig whole lines of redis.conf for every data server; the Sentinels ask for no password
     */
    public static Deployment start(Layout layout, String... extraConfig) {
        List<RedisServer> servers = new ArrayList<>();
        try {
            servers.add(RedisServer.start(extraConfig));
            if (layout == Layout.MASTER_REPLICA) {
                String follow =
                        "replicaof " + Loopback.HOST + " " + servers.get(0).port();
                String[] config =
                        Stream.concat(Stream.of(extraConfig), Stream.of(follow)).toArray(String[]::new);
                servers.add(RedisServer.start(config));
                servers.add(RedisServer.start(config));
            }
            while (layout == Layout.FIVE_MASTER && servers.size() < 5) {
                servers.add(RedisServer.start(extraConfig));
            }
            return new Deployment(layout, servers);
        } catch (RuntimeException e) {
            servers.forEach(RedisServer::close);
            throw e;
        }
    }

    public Layout layout() {
        return layout;
    }

    /** Leads straight to the servers, through no proxy. */
    public Topology topology() {
        return topologyOf(layout, uris());
    }

    /** {@link #topology()} with a login; the user of {@code requirepass} is {@code default}. */
    public Topology topology(String user, String password) {
        return topologyOf(
                layout,
                entrances().stream().map(each -> each.uri(user, password)).toList());
    }

    /** What a client is given: the server, the Sentinels or the five masters. */
    public List<String> uris() {
        return entrances().stream().map(RedisServer::uri).toList();
    }

    /** Every data server whatever its role or health, in an order that never changes. */
    public List<RedisServer> servers() {
        return servers;
    }

    /** The masters, killed ones included. Under Sentinel, the one that the Sentinels name now. */
    public List<RedisServer> masters() {
        return replicaSet == null ? servers : List.of(replicaSet.master());
    }

    /** The first of {@link #masters}. */
    public RedisServer master() {
        return masters().get(0);
    }

    /** The data servers that are not masters now. After a failover that includes the former master, dead or alive. */
    public List<RedisServer> replicas() {
        return replicaSet == null ? List.of() : replicaSet.replicas();
    }

    public List<RedisServer> sentinels() {
        return replicaSet == null ? List.of() : replicaSet.sentinels();
    }

    /** New proxies for one client. They are closed with this deployment, if not before. */
    public Route route() {
        Route route = new Route(this, routes::remove);
        routes.add(route);
        return route;
    }

    /**
     * The proxy that this replica replicates through, put in place on the first call. It stays until {@link
     * #resumeReplication} or {@link #awaitPromotion}.
     */
    public FaultProxy replicationLink(RedisServer replica) {
        return replicaSet().link(replica);
    }

    /**
     * From now on this replica receives and acknowledges nothing. It still looks connected to its master, and Sentinel
     * can still promote it.
     */
    public void holdReplication(RedisServer replica) {
        replicationLink(replica).freeze();
    }

    /** Ends {@link #holdReplication}, and waits until the replica has caught up if its master runs. */
    public void resumeReplication(RedisServer replica) {
        replicaSet().resume(replica);
    }

    /** Makes this the only replica that Sentinel may promote, until {@link #awaitPromotion}. Call it before the fault. */
    public void preferForPromotion(RedisServer replica) {
        replicaSet().prefer(replica);
    }

    /**
     * Waits until every running Sentinel names another master than this one, and returns it. After a kill or a freeze
     * that takes three to five seconds.
     */
    public RedisServer awaitPromotion(RedisServer formerMaster) {
        return replicaSet().awaitPromotion(formerMaster);
    }

    /** Kills the master, and returns the replica that the Sentinels promote. */
    public RedisServer killMasterAndAwaitPromotion() {
        RedisServer former = replicaSet().master();
        former.kill();
        return awaitPromotion(former);
    }

    /**
     * Sends SENTINEL FAILOVER, and returns the new master. As in production, the former one goes on taking writes for
     * some ten seconds, or until {@link #awaitHealthy}.
     */
    public RedisServer manualFailover() {
        RedisServer former = replicaSet().master();
        replicaSet().orderFailover();
        return awaitPromotion(former);
    }

    /**
     * Thaws and restarts whatever is frozen or killed, and waits until all is as ready as after {@link #start}. The
     * master stays whoever it is now; let a failover under way finish first. Routes are left as they are.
     */
    public void awaitHealthy() {
        for (RedisServer server :
                Stream.concat(servers.stream(), sentinels().stream()).toList()) {
            server.thaw();
            if (!server.isResponsive()) {
                server.restart();
            }
        }
        if (replicaSet != null) {
            replicaSet.awaitHealthy();
        }
    }

    @Override
    public void close() {
        routes.forEach(Route::close);
        if (replicaSet != null) {
            replicaSet.close();
        }
        servers.forEach(RedisServer::close);
    }

    @Override
    public String toString() {
        return layout.id() + " " + uris();
    }

    static Topology topologyOf(Layout layout, List<String> uris) {
        return switch (layout) {
            case SINGLE -> Topology.single(uris.get(0));
            case MASTER_REPLICA -> Topology.sentinel(MASTER_NAME, uris.toArray(String[]::new));
            case FIVE_MASTER -> Topology.redlock(uris.toArray(String[]::new));
        };
    }

    List<RedisServer> entrances() {
        return replicaSet == null ? servers : replicaSet.sentinels();
    }

    private ReplicaSet replicaSet() {
        if (replicaSet == null) {
            throw new IllegalStateException("The " + layout.id() + " layout has no replicas.");
        }
        return replicaSet;
    }
}
