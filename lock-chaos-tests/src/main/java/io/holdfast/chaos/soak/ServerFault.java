package io.holdfast.chaos.soak;

import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.SlotMigration;
import io.holdfast.testkit.internal.Poll;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** What can befall the servers, as far as their layout promises to hold through it. */
enum ServerFault {
    MASTER_STALLED,
    SCRIPTS_FLUSHED,
    REPLICATION_HELD,
    REPLICA_RESTARTED,
    SENTINEL_RESTARTED,
    FAILOVER_AFTER_KILL,
    FAILOVER_AFTER_FREEZE,
    FAILOVER_ON_REQUEST,
    SLOT_MIGRATED,
    MINORITY_FROZEN,
    MINORITY_CUT_OFF,
    MINORITY_DEAD,
    MINORITY_RESTARTED_EMPTY;

    private static final int MINORITY = 2;

    /** Too short for Sentinel to suspect the master. */
    private static final long LONGEST_STALL_MILLIS = 1_200;

    /** A restarted master counts as faulty until it votes again; its uptime comes in whole seconds. */
    private static final Duration OUT_OF_THE_VOTE = Assignment.MAX_LEASE.plusSeconds(3);

    static List<ServerFault> deck(Layout layout) {
        return switch (layout) {
            case SINGLE -> List.of(MASTER_STALLED, SCRIPTS_FLUSHED);
            case MASTER_REPLICA ->
                List.of(
                        MASTER_STALLED,
                        SCRIPTS_FLUSHED,
                        REPLICATION_HELD,
                        REPLICA_RESTARTED,
                        SENTINEL_RESTARTED,
                        FAILOVER_AFTER_KILL,
                        FAILOVER_AFTER_FREEZE);
            case FIVE_MASTER ->
                List.of(SCRIPTS_FLUSHED, MINORITY_FROZEN, MINORITY_CUT_OFF, MINORITY_DEAD, MINORITY_RESTARTED_EMPTY);
            case CLUSTER ->
                List.of(
                        MASTER_STALLED,
                        SCRIPTS_FLUSHED,
                        REPLICATION_HELD,
                        FAILOVER_AFTER_KILL,
                        FAILOVER_AFTER_FREEZE,
                        FAILOVER_ON_REQUEST,
                        SLOT_MIGRATED,
                        SLOT_MIGRATED,
                        SLOT_MIGRATED);
        };
    }

    /** A starved machine can set off a failover by itself, and that may promote a replica which had not acknowledged. */
    static void forbidUnplannedFailover(Deployment servers) {
        servers.replicas().forEach(replica -> replica.call("CONFIG", "SET", "replica-priority", "0"));
    }

    /** Returns once the servers are whole again. */
    void inflict(Deployment servers, List<Route> routes, long millis, SplittableRandom dice)
            throws InterruptedException {
        switch (this) {
            case MASTER_STALLED ->
                during(
                        Math.min(millis, LONGEST_STALL_MILLIS),
                        servers.masters(),
                        RedisServer::freeze,
                        RedisServer::thaw);
            case SCRIPTS_FLUSHED -> servers.masters().forEach(master -> master.call("SCRIPT", "FLUSH"));
            case REPLICATION_HELD ->
                during(
                        millis,
                        Dice.some(servers.replicas(), 2, dice),
                        servers::holdReplication,
                        servers::resumeReplication);
            case REPLICA_RESTARTED ->
                during(millis, Dice.some(servers.replicas(), 1, dice), RedisServer::kill, RedisServer::restartEmpty);
            case SENTINEL_RESTARTED ->
                during(millis, Dice.some(servers.sentinels(), 1, dice), RedisServer::kill, RedisServer::restart);
            case FAILOVER_AFTER_KILL -> failOver(servers, RedisServer::kill, dice);
            case FAILOVER_AFTER_FREEZE -> failOver(servers, RedisServer::freeze, dice);
            case FAILOVER_ON_REQUEST -> servers.manualFailover(Dice.one(servers.masters(), dice));
            case SLOT_MIGRATED -> migrate(servers, millis, dice);
            case MINORITY_FROZEN -> during(millis, minority(servers, dice), RedisServer::freeze, RedisServer::thaw);
            case MINORITY_CUT_OFF ->
                during(millis, proxies(minority(servers, dice), routes), FaultProxy::cut, FaultProxy::heal);
            case MINORITY_DEAD, MINORITY_RESTARTED_EMPTY -> {
                during(
                        this == MINORITY_DEAD ? millis : 0,
                        minority(servers, dice),
                        RedisServer::kill,
                        RedisServer::restartEmpty);
                Thread.sleep(OUT_OF_THE_VOTE.toMillis());
            }
        }
        servers.awaitHealthy();
        forbidUnplannedFailover(servers);
    }

    private static List<RedisServer> minority(Deployment servers, SplittableRandom dice) {
        return Dice.some(servers.masters(), MINORITY, dice);
    }

    private static List<FaultProxy> proxies(List<RedisServer> masters, List<Route> routes) {
        return routes.stream()
                .flatMap(route -> masters.stream().map(route::proxy))
                .toList();
    }

    /** Moves a busy name's slot: for a while with only the lock's own key gone ahead, and for a while with all its keys. */
    private static void migrate(Deployment servers, long millis, SplittableRandom dice) throws InterruptedException {
        String key = "lock:" + Dice.one(dice.nextBoolean() ? Names.HOT : Names.SLOW, dice);
        SlotMigration migration = servers.beginMigration(key);
        migration.move(key);
        Thread.sleep(millis / 2);
        migration.moveAll();
        Thread.sleep(millis / 2);
        migration.finish();
    }

    /** Every acknowledgement comes from the replica that is promoted: a shard has only one, and Sentinel's other is held back. */
    private static void failOver(Deployment servers, Consumer<RedisServer> blow, SplittableRandom dice) {
        RedisServer master = Dice.one(servers.masters(), dice);
        if (servers.layout() == Layout.MASTER_REPLICA) {
            chooseHeir(servers, master, dice);
        }
        blow.accept(master);
        servers.awaitPromotion(master);
    }

    private static void chooseHeir(Deployment servers, RedisServer master, SplittableRandom dice) {
        List<RedisServer> replicas = servers.replicas();
        RedisServer heir = Dice.one(replicas, dice);
        replicas.stream().filter(replica -> !replica.equals(heir)).forEach(servers::holdReplication);
        long written = offset(master, "master_repl_offset");
        Poll.until(heir + " to catch up.", () -> offset(heir, "slave_repl_offset") >= written);
        servers.preferForPromotion(heir);
    }

    private static long offset(RedisServer server, String field) {
        return Long.parseLong(Objects.requireNonNull(server.info("replication").get(field), field));
    }

    private static <T> void during(long millis, List<T> victims, Consumer<T> begin, Consumer<T> end)
            throws InterruptedException {
        victims.forEach(begin);
        Thread.sleep(millis);
        victims.forEach(end);
    }
}
