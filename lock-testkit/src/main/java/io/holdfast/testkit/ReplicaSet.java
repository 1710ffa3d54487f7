package io.holdfast.testkit;

import static io.holdfast.testkit.Replication.awaitInStep;
import static io.holdfast.testkit.Replication.follows;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A master and its replicas under Sentinel: who has which role, and the links between them. */
final class ReplicaSet implements Replication {
    private static final String PREFERRED_PRIORITY = "1";
    private static final String NEVER_PRIORITY = "0";
    private static final String DEFAULT_PRIORITY = "100";

    private final List<RedisServer> servers;
    private final Sentinels sentinels;
    private final Map<RedisServer, FaultProxy> links = new ConcurrentHashMap<>();

    private ReplicaSet(List<RedisServer> servers, Sentinels sentinels) {
        this.servers = servers;
        this.sentinels = sentinels;
    }

    /** Puts Sentinels over these servers, the master first, which stay the caller's to close. */
    static ReplicaSet watch(List<RedisServer> servers) {
        RedisServer master = servers.get(0);
        List<RedisServer> replicas = servers.subList(1, servers.size());
        replicas.forEach(replica -> awaitInStep(replica, master));
        ReplicaSet set = new ReplicaSet(servers, Port.retryingIfTaken(() -> Sentinels.start(master, replicas)));
        try {
            set.awaitSentinelsInformed(master);
            return set;
        } catch (RuntimeException e) {
            set.close();
            throw e;
        }
    }

    List<RedisServer> sentinels() {
        return sentinels.servers();
    }

    RedisServer master() {
        int port = sentinels.masterPort();
        return servers.stream().filter(each -> each.port() == port).findFirst().orElseThrow();
    }

    @Override
    public List<RedisServer> masters() {
        return List.of(master());
    }

    @Override
    public List<RedisServer> replicasOf(RedisServer master) {
        return others(master);
    }

    @Override
    public void hold(RedisServer replica) {
        link(replica).freeze();
    }

    /**
     * The proxy goes in on demand, so that other runs replicate at full speed. Sentinel takes it for a wrong master,
     * and would undo it after the failover timeout; that is therefore long while a link is proxied.
     */
    private synchronized FaultProxy link(RedisServer replica) {
        requireReplica(replica);
        FaultProxy link = links.get(replica);
        if (link != null && follows(replica, link.port())) {
            return link;
        }
        resume(replica);
        RedisServer master = master();
        link = FaultProxy.to(master.port());
        links.put(replica, link);
        sentinels.setFailoverTimeout(Duration.ofHours(1));
        replica.call("REPLICAOF", Loopback.HOST, link.port());
        awaitInStep(replica, master);
        return link;
    }

    @Override
    public synchronized void resume(RedisServer replica) {
        FaultProxy link = links.remove(replica);
        if (link == null) {
            return;
        }
        link.close();
        if (links.isEmpty()) {
            sentinels.setFailoverTimeout(Sentinels.FAILOVER_TIMEOUT);
        }
        RedisServer master = master();
        if (replica.isResponsive() && !replica.equals(master) && follows(replica, link.port())) {
            replica.call("REPLICAOF", Loopback.HOST, master.port());
            if (master.isResponsive()) {
                awaitInStep(replica, master);
            }
        }
    }

    void prefer(RedisServer chosen) {
        requireReplica(chosen);
        for (RedisServer replica : responsive(replicas())) {
            replica.call("CONFIG", "SET", "replica-priority", priority(replica, chosen));
        }
        List<RedisServer> replicas = responsive(replicas());
        sentinels.awaitAllHurried(
                "the Sentinels to prefer " + chosen + ".",
                sentinel -> replicas.stream()
                        .allMatch(replica -> priority(replica, chosen)
                                .equals(Sentinels.peer(sentinel, "REPLICAS", replica)
                                        .get("slave-priority"))));
    }

    @Override
    public RedisServer failOver(RedisServer former) {
        sentinels.orderFailover();
        return awaitPromotion(former);
    }

    @Override
    public RedisServer awaitPromotion(RedisServer former) {
        // A first election that fails is tried again after twice this timeout.
        sentinels.setFailoverTimeout(Sentinels.FAILOVER_TIMEOUT);
        sentinels.awaitAll("a replica to take over from " + former + ".", sentinel -> {
            String port = Sentinels.master(sentinel).get("port");
            return !Integer.toString(former.port()).equals(port);
        });
        forgetPreference();
        List.copyOf(links.keySet()).forEach(this::resume);
        return master();
    }

    @Override
    public void awaitHealthy() {
        forgetPreference();
        List.copyOf(links.keySet()).forEach(this::resume);
        RedisServer master = master();
        for (RedisServer replica : responsive(others(master))) {
            if (!follows(replica, master.port())) {
                // Sentinel would do the same to a returning master, some ten seconds later.
                replica.call("REPLICAOF", Loopback.HOST, master.port());
                replica.call("CONFIG", "REWRITE");
                replica.call("CLIENT", "KILL", "TYPE", "normal");
                replica.call("CLIENT", "KILL", "TYPE", "pubsub");
            }
            awaitInStep(replica, master);
        }
        awaitSentinelsInformed(master);
    }

    @Override
    public void close() {
        links.values().forEach(FaultProxy::close);
        sentinels.servers().forEach(RedisServer::close);
    }

    private void forgetPreference() {
        responsive(servers).forEach(each -> each.call("CONFIG", "SET", "replica-priority", DEFAULT_PRIORITY));
    }

    private void awaitSentinelsInformed(RedisServer master) {
        List<RedisServer> replicas = responsive(others(master));
        sentinels.awaitAllHurried(
                "the Sentinels to see each other, the master and its replicas.",
                sentinel -> "master".equals(Sentinels.master(sentinel).get("flags"))
                        && Sentinels.masterPort(sentinel) == master.port()
                        && sentinels.seesItsFellows(sentinel)
                        && replicas.stream().allMatch(replica -> isSeenFollowing(sentinel, replica, master)));
    }

    private static boolean isSeenFollowing(RedisServer sentinel, RedisServer replica, RedisServer master) {
        Map<String, String> seen = Sentinels.peer(sentinel, "REPLICAS", replica);
        return "slave".equals(seen.get("flags"))
                && Objects.equals(
                        seen.get("slave-priority"), replica.info("replication").get("slave_priority"))
                && "ok".equals(seen.get("master-link-status"))
                && Integer.toString(master.port()).equals(seen.get("master-port"));
    }

    private static String priority(RedisServer replica, RedisServer chosen) {
        return replica.equals(chosen) ? PREFERRED_PRIORITY : NEVER_PRIORITY;
    }

    private void requireReplica(RedisServer server) {
        if (!replicas().contains(server) || !server.isResponsive()) {
            throw new IllegalArgumentException(server + " is not a running replica of this deployment.");
        }
    }

    private List<RedisServer> replicas() {
        return others(master());
    }

    private List<RedisServer> others(RedisServer master) {
        return servers.stream().filter(each -> !each.equals(master)).toList();
    }

    private static List<RedisServer> responsive(List<RedisServer> servers) {
        return servers.stream().filter(RedisServer::isResponsive).toList();
    }
}
