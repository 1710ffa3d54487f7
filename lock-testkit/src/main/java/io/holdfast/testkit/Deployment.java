package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.Topology;
import io.holdfast.internal.node.Slots;
import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.SharedRedisConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The real servers of one {@link Layout}, on loopback. The methods about replicas, Sentinels and slots throw {@link
 * IllegalStateException} on a layout that has none.
 */
public final class Deployment implements AutoCloseable {
    /** The name under which the Sentinels know the master. */
    public static final String MASTER_NAME = "holdfast";

    private final Layout layout;
    private final List<RedisServer> servers;
    private final @Nullable Replication replication;
    private final Set<Route> routes = ConcurrentHashMap.newKeySet();
    private final @Nullable HostedServiceRewriter imitation;
    /** The way in that applies an imitation's limits. */
    private final @Nullable Route front;

    private Deployment(Layout layout, List<RedisServer> servers, @Nullable HostedService service) {
        this.layout = layout;
        this.servers = List.copyOf(servers);
        this.replication = switch (layout) {
            case SINGLE, FIVE_MASTER -> null;
            case MASTER_REPLICA -> ReplicaSet.watch(this.servers);
            case CLUSTER -> Cluster.of(this.servers);
        };
        this.imitation = service == null ? null : new HostedServiceRewriter(service);
        this.front = service == null ? null : route();
    }

    /**
     * Starts the servers and waits until they are ready: replicas acknowledge writes, and Sentinels and cluster nodes
     * see everyone.
     *
     * @param extraConfig whole lines of redis.conf for every data server; the Sentinels ask for no password
     */
    public static Deployment start(Layout layout, String... extraConfig) {
        return startWith(layout, null, null, extraConfig);
    }

    /**
     * As {@link #start}, with every server and Sentinel speaking only TLS. {@link #topology()} then has {@code
     * rediss://} URIs, but no trust or key managers. No proxy can read this traffic, so there is no {@link #route}.
     */
    public static Deployment startTls(Layout layout, ServerTls tls, String... extraConfig) {
        return startWith(layout, Objects.requireNonNull(tls, "tls"), null, extraConfig);
    }

    /**
     * As {@link #start}, with this service's limits on {@link #topology()}, {@link #uris} and every {@link #route}. The {@link
     * #servers} themselves have none, so that a test can look at them and break them.
     */
    public static Deployment imitate(HostedService service, Layout layout, String... extraConfig) {
        String[] config =
                Stream.concat(service.config().stream(), Stream.of(extraConfig)).toArray(String[]::new);
        return startWith(layout, null, service, config);
    }

    private static Deployment startWith(
            Layout layout, @Nullable ServerTls tls, @Nullable HostedService service, String... ownConfig) {
        boolean replicated = layout == Layout.MASTER_REPLICA || layout == Layout.CLUSTER;
        String[] extraConfig = Stream.concat(SharedRedisConfig.lines(replicated).stream(), Stream.of(ownConfig))
                .toArray(String[]::new);
        List<RedisServer> servers = new ArrayList<>();
        try {
            if (layout == Layout.CLUSTER) {
                servers.addAll(Port.retryingIfTaken(() -> ClusterNodes.start(tls, extraConfig)));
            } else if (layout == Layout.SINGLE && service != null && service.has(ServiceLimit.CLUSTER_MODE)) {
                servers.add(RedisServer.startOneNodeCluster(extraConfig));
            } else {
                servers.add(RedisServer.startWith(tls, extraConfig));
            }
            if (layout == Layout.MASTER_REPLICA) {
                String follow =
                        "replicaof " + Loopback.HOST + " " + servers.get(0).port();
                String[] config =
                        Stream.concat(Stream.of(extraConfig), Stream.of(follow)).toArray(String[]::new);
                servers.add(RedisServer.startWith(tls, config));
                servers.add(RedisServer.startWith(tls, config));
            }
            while (layout == Layout.FIVE_MASTER && servers.size() < 5) {
                servers.add(RedisServer.startWith(tls, extraConfig));
            }
            return new Deployment(layout, servers, service);
        } catch (RuntimeException e) {
            servers.forEach(RedisServer::close);
            throw e;
        }
    }

    public Layout layout() {
        return layout;
    }

    /** Leads straight to the servers, through no proxy but that of an imitation. */
    public Topology topology() {
        return topologyOf(layout, uris());
    }

    /** {@link #topology()} with a login; the user of {@code requirepass} is {@code default}. */
    public Topology topology(String user, String password) {
        if (front != null) {
            return front.topology(user, password);
        }
        return topologyOf(
                layout,
                entrances().stream().map(each -> each.uri(user, password)).toList());
    }

    /** What a client is given: the server, the Sentinels, the five masters or the cluster's nodes. */
    public List<String> uris() {
        return front != null
                ? front.uris()
                : entrances().stream().map(RedisServer::uri).toList();
    }

    /** Every data server whatever its role or health, in an order that never changes. */
    public List<RedisServer> servers() {
        return servers;
    }

    /** The masters, killed ones included. Under Sentinel, the one that the Sentinels name now. */
    public List<RedisServer> masters() {
        return replication == null ? servers : replication.masters();
    }

    /** The first of {@link #masters}. */
    public RedisServer master() {
        return masters().get(0);
    }

    /** On a cluster, the master that owns this key's slot: the source until a migration is finished. Else {@link #master}. */
    public RedisServer masterOf(String key) {
        return replication instanceof Cluster cluster ? cluster.masterOf(slotOf(key)) : master();
    }

    /** The masters that keep this key: all of them, except on a cluster. */
    public List<RedisServer> mastersOf(String key) {
        return layout == Layout.CLUSTER ? List.of(masterOf(key)) : masters();
    }

    /** The data servers that are not masters now. After a failover that includes the former master, dead or alive. */
    public List<RedisServer> replicas() {
        return masters().stream().flatMap(master -> replicasOf(master).stream()).toList();
    }

    /** Those of {@link #replicas} that belong to this master. */
    public List<RedisServer> replicasOf(RedisServer master) {
        return replication == null ? List.of() : replication.replicasOf(master);
    }

    public List<RedisServer> sentinels() {
        return replication instanceof ReplicaSet set ? set.sentinels() : List.of();
    }

    /** New proxies for one client. They are closed with this deployment, if not before. */
    public Route route() {
        if (servers.get(0).tls() != null) {
            throw new IllegalStateException("A proxy cannot follow TLS. Start the servers without it.");
        }
        Route route = new Route(this, routes::remove);
        routes.add(route);
        return route;
    }

    /**
     * From now on this replica applies and acknowledges nothing. It still looks connected to its master, and can still
     * be promoted.
     */
    public void holdReplication(RedisServer replica) {
        replication().hold(replica);
    }

    /** Ends {@link #holdReplication}, and waits until the replica has caught up if its master runs. */
    public void resumeReplication(RedisServer replica) {
        replication().resume(replica);
    }

    /** Makes this the only replica that Sentinel may promote, until {@link #awaitPromotion}. Call it before the fault. */
    public void preferForPromotion(RedisServer replica) {
        replicaSet().prefer(replica);
    }

    /**
     * Waits until every running Sentinel or cluster node names a successor to this master, and returns it. After a kill
     * or a freeze that takes three to five seconds. A cluster promotes nobody until this is called.
     */
    public RedisServer awaitPromotion(RedisServer formerMaster) {
        return replication().awaitPromotion(formerMaster);
    }

    /** {@link #killMasterAndAwaitPromotion(RedisServer)} for {@link #master}. */
    public RedisServer killMasterAndAwaitPromotion() {
        return killMasterAndAwaitPromotion(master());
    }

    /** Kills this master, and returns the replica that is promoted. */
    public RedisServer killMasterAndAwaitPromotion(RedisServer master) {
        Replication replicated = replicationOf(master);
        master.kill();
        return replicated.awaitPromotion(master);
    }

    /** {@link #manualFailover(RedisServer)} for {@link #master}. */
    public RedisServer manualFailover() {
        return manualFailover(master());
    }

    /**
     * Has a replica take over from this master, and returns it. After SENTINEL FAILOVER the former master goes on taking
     * writes for some ten seconds, as in production, or until {@link #awaitHealthy}. CLUSTER FAILOVER loses no write.
     */
    public RedisServer manualFailover(RedisServer master) {
        return replicationOf(master).failOver(master);
    }

    /**
     * CLUSTER FAILOVER FORCE: this master's replica is elected without catching up first, so writes can be lost. Returns
     * the replica.
     */
    public RedisServer forceFailover(RedisServer master) {
        return cluster().orderFailover(master, "CLUSTER", "FAILOVER", "FORCE");
    }

    /** CLUSTER FAILOVER TAKEOVER: as {@link #forceFailover}, and without an election too. */
    public RedisServer takeOver(RedisServer master) {
        return cluster().orderFailover(master, "CLUSTER", "FAILOVER", "TAKEOVER");
    }

    /** Begins to move this key's slot to the next of the cluster's masters. No key has moved yet. */
    public SlotMigration beginMigration(String key) {
        return cluster().beginMigration(slotOf(key));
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
        if (replication != null) {
            replication.awaitHealthy();
        }
    }

    @Override
    public void close() {
        routes.forEach(Route::close);
        if (replication != null) {
            replication.close();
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
            case CLUSTER -> Topology.cluster(uris.toArray(String[]::new));
        };
    }

    /** What a proxy before a data server does to each request. */
    UnaryOperator<Message> limits() {
        return imitation == null ? UnaryOperator.identity() : imitation;
    }

    boolean isInClusterMode() {
        return layout == Layout.CLUSTER
                || (imitation != null && imitation.service().has(ServiceLimit.CLUSTER_MODE));
    }

    List<RedisServer> entrances() {
        return replication instanceof ReplicaSet set ? set.sentinels() : servers;
    }

    private static int slotOf(String key) {
        return Slots.of(key.getBytes(UTF_8));
    }

    private Replication replication() {
        if (replication == null) {
            throw lacks("replicas");
        }
        return replication;
    }

    private Replication replicationOf(RedisServer master) {
        if (!replication().masters().contains(master)) {
            throw new IllegalArgumentException(master + " is not a master of this deployment.");
        }
        return replication();
    }

    private ReplicaSet replicaSet() {
        if (replication() instanceof ReplicaSet set) {
            return set;
        }
        throw lacks("Sentinels");
    }

    private Cluster cluster() {
        if (replication instanceof Cluster cluster) {
            return cluster;
        }
        throw lacks("slots");
    }

    private IllegalStateException lacks(String what) {
        return new IllegalStateException("The " + layout.id() + " layout has no " + what + ".");
    }
}
