package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.Layout.CLUSTER;
import static io.holdfast.testkit.Layout.SINGLE;

import io.holdfast.Topology;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A Redis user of one test, with the rights that the test gives it. */
final class AclUser {
    /** The ACL rules that the manual asks an operator to allow. */
    private static final List<String> DOCUMENTED_COMMANDS = List.of(
            "eval",
            "evalsha",
            "wait",
            "subscribe",
            "select",
            "ping",
            "role",
            "exists",
            "get",
            "set",
            "del",
            "hset",
            "hget",
            "hdel",
            "hgetall",
            "pexpire",
            "pexpireat",
            "pttl",
            "time",
            "zadd",
            "zrange",
            "zrem",
            "zcard",
            "zscore",
            "publish",
            "info");

    /** The further rules that the manual lists for a cluster. */
    static final List<String> CLUSTER_RIGHTS = List.of("+cluster|slots", "+asking");

    static final List<String> SHARD_CHANNEL_RIGHTS = List.of("+spublish", "+ssubscribe");

    private static final AtomicInteger USERS = new AtomicInteger();

    private final RedisFixture fixture;
    private final String user;

    private AclUser(RedisFixture fixture, String user) {
        this.fixture = fixture;
        this.user = user;
    }

    /** Redis 6 gives a new user every channel, and then refuses to add one. */
    static List<String> documentedRights(String prefix) {
        return Stream.concat(
                        Stream.of("resetchannels", "~" + prefix + "*", "&" + prefix + "*"),
                        DOCUMENTED_COMMANDS.stream().map(command -> "+" + command))
                .toList();
    }

    /** A user with what the manual asks for on this layout and backend, and no more. */
    static AclUser withDocumentedRights(RedisFixture fixture) {
        List<String> rights = new ArrayList<>(documentedRights(fixture.prefix()));
        List<String> newer = new ArrayList<>(fixture.suite().extraRights());
        if (fixture.deployment().layout() == Layout.CLUSTER) {
            rights.addAll(CLUSTER_RIGHTS);
            newer.addAll(SHARD_CHANNEL_RIGHTS);
        }
        newer.stream()
                .filter(right ->
                        !namesAnUnknownCommand(right, fixture.deployment().master()))
                .forEach(rights::add);
        return create(fixture, rights.toArray(String[]::new));
    }

    static AclUser create(RedisFixture fixture, String... rights) {
        AclUser login = new AclUser(fixture, "user-" + USERS.incrementAndGet());
        Object[] command = Stream.concat(
                        Stream.of("ACL", "SETUSER", login.user, "on", ">" + login.password()), Stream.of(rights))
                .toArray();
        fixture.store().onMasters(command);
        fixture.deployment().replicas().forEach(replica -> replica.call(command));
        return login;
    }

    String password() {
        return "s3cret-of-" + user;
    }

    Topology topology() {
        return on(fixture.topology());
    }

    Topology topologyWith(String password) {
        return signIn(fixture.topology(), password);
    }

    Topology on(Topology topology) {
        return signIn(topology, password());
    }

    /** The entries of the servers' ACL logs that name this user. */
    List<String> denials() {
        return fixture.deployment().servers().stream()
                .flatMap(server -> server.callList("ACL", "LOG", "128").stream())
                .filter(entry -> ((List<?>) entry).contains(user))
                .map(String::valueOf)
                .toList();
    }

    /** An older server refuses a rule about a newer command. */
    private static boolean namesAnUnknownCommand(String right, RedisServer server) {
        return right.matches("\\+\\w+")
                && server.callList("COMMAND", "INFO", right.substring(1)).get(0) == null;
    }

    private Topology signIn(Topology topology, String password) {
        String[] uris = topology.endpoints().stream()
                .map(endpoint -> "redis://" + user + ":" + password + "@" + endpoint.address())
                .toArray(String[]::new);
        Topology signedIn = switch (topology.kind()) {
            case SINGLE -> Topology.single(uris[0]);
            case SENTINEL -> Topology.sentinel(topology.masterName().orElseThrow(), uris);
            case CLUSTER -> Topology.cluster(uris);
            case REDLOCK -> Topology.redlock(uris);
        };
        return signedIn.withCommandTimeout(topology.options().commandTimeout())
                .withRecoveryGrace(topology.options().recoveryGrace());
    }
}
