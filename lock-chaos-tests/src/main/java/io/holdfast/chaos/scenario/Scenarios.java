package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.check.Anomaly.OUTAGE;
import static io.holdfast.chaos.check.Anomaly.OVERLAP;
import static io.holdfast.chaos.check.Anomaly.PAUSED_OVERLAP;
import static io.holdfast.chaos.check.Anomaly.STALE_ACCESS;
import static io.holdfast.chaos.scenario.Needs.ALL_ACKS;
import static io.holdfast.chaos.scenario.Needs.RECOVERY_GRACE;
import static io.holdfast.chaos.scenario.Needs.REDIS;
import static io.holdfast.chaos.scenario.Needs.REDIS_KEY;
import static io.holdfast.chaos.scenario.Needs.REENTRY;
import static io.holdfast.chaos.scenario.Needs.RENEWAL;

import io.holdfast.chaos.scenario.ScriptedScenario.Script;
import io.holdfast.internal.util.Text;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The catalogue of faults. Where one excuses an overlap, tokens must still rise and keep the resource intact. */
public final class Scenarios {
    private static final List<Scenario> ON_ONE_SERVER = List.of(
            single("race", TimingFaults::race, "A second client asks while the first still waits for its reply."),
            single("holder-crash", ProcessFaults::holderCrash, "The holder's JVM is killed."),
            single(
                    "crash-while-acquiring",
                    ProcessFaults::crashWhileAcquiring,
                    "A client's JVM is killed right after its first write."),
            single("long-work", TimingFaults::longWork, "The work takes twice the lease.")
                    .needing(RENEWAL),
            single("late-release", TimingFaults::lateRelease, "A release arrives when the lock has a new holder."),
            single(
                    "release-race",
                    TimingFaults::releaseRace,
                    "The lease ends between a release's check and its delete."),
            single("reentry", TimingFaults::reentry, "The holder's thread acquires again, and releases once.")
                    .needing(REENTRY),
            single(
                            "holder-pause",
                            ProcessFaults::holderPause,
                            "The holder's JVM stands still past its lease, and then writes.")
                    .excusing(STALE_ACCESS),
            single("lost-reply", ServerFaults::lostReply, "The connection breaks between a grant and its reply."),
            single(
                    "interrupted-acquire",
                    TimingFaults::interruptedAcquire,
                    "The caller is interrupted between a grant and its reply."),
            single(
                    "owner-thread-dies",
                    TimingFaults::ownerThreadDies,
                    "The holder's thread ends without releasing; its JVM lives on."),
            single("dead-waiters", ProcessFaults::deadWaiters, "Three waiters are killed ahead of a live one."),
            single(
                    "frozen-waiter",
                    ProcessFaults::frozenWaiter,
                    "The first waiter's JVM stands still when its turn comes."),
            single(
                    "partition",
                    ServerFaults::partition,
                    "The holder is cut off past its lease, and checks its lock before it writes."),
            single("server-restart", DataLoss::restart, "The server is killed and restarted under a holder.")
                    .killing(),
            single("server-restart-fsync", DataLoss::restart, "As server-restart, with appendfsync always.")
                    .killingWithFsync(),
            single(
                            "snapshot-restart",
                            DataLoss::restartFromSnapshot,
                            "The server restarts from a snapshot older than the grant.")
                    .needing(REDIS),
            single(
                            "double-restart",
                            DataLoss::restartTwice,
                            "The server restarts again a second after its first restart.")
                    .killing(),
            single("double-restart-fsync", DataLoss::restartTwice, "As double-restart, with appendfsync always.")
                    .killingWithFsync(),
            single("flush", DataLoss::flush, "FLUSHALL removes a held lock.").needing(REDIS),
            single(
                            "eviction",
                            DataLoss::eviction,
                            "Redis runs out of memory under volatile-lru, and evicts a held lock.")
                    .needing(REDIS),
            single(
                            "address-moves",
                            DataLoss::addressMoves,
                            "The server's address moves to a replica that missed the grant.")
                    .needing(REDIS),
            single(
                            "paused-restart",
                            DataLoss::pausedThroughRestart,
                            "The server restarts while the holder's JVM stands still, within its lease.")
                    .excusing(PAUSED_OVERLAP, STALE_ACCESS)
                    .killing(),
            single(
                            "paused-restart-fsync",
                            DataLoss::pausedThroughRestart,
                            "As paused-restart, with appendfsync always.")
                    .killingWithFsync(),
            single(
                            "paused-restart-long-grace",
                            DataLoss::pausedWithLongGrace,
                            "As paused-restart, with a recovery grace as long as the lease.")
                    .needing(RECOVERY_GRACE)
                    .killing());

    private static final List<Scenario> ON_REPLICAS = List.of(
            replicated(
                            "failover",
                            FailoverFaults::unreplicated,
                            "No replica hears of a grant, and the master is killed.")
                    .killing(),
            replicated(
                            "failover-no-acks",
                            FailoverFaults::withoutAcks,
                            "No replica hears of a grant and the master is killed; no ack is required.")
                    .killing(),
            replicated(
                            "paused-failover",
                            FailoverFaults::paused,
                            "As failover, while the holder's JVM stands still, within its lease.")
                    .excusing(PAUSED_OVERLAP, STALE_ACCESS)
                    .killing(),
            replicated(
                            "failover-while-held",
                            FailoverFaults::whileHeld,
                            "The master is killed under a holder whose lock both replicas have.")
                    .killing(),
            replicated(
                            "stale-replica-promoted",
                            FailoverFaults::staleReplica,
                            "One replica acknowledges a grant, and the other is promoted.")
                    .killing(),
            replicated(
                            "stale-replica-promoted-fsync",
                            FailoverFaults::staleReplica,
                            "As stale-replica-promoted, with appendfsync always.")
                    .killingWithFsync(),
            replicated(
                            "stale-replica-all-acks",
                            FailoverFaults::staleReplicaWithAllAcks,
                            "A lagging replica is promoted; both replicas' acks are required.")
                    .excusing(OUTAGE)
                    .needing(ALL_ACKS)
                    .killing(),
            replicated(
                            "manual-failover",
                            FailoverFaults::manual,
                            "SENTINEL FAILOVER promotes a lagging replica, and the old master lives on.")
                    .needing(REDIS),
            replicated(
                            "planned-failover",
                            FailoverFaults::planned,
                            "SENTINEL FAILOVER with two healthy replicas, while new locks are being taken.")
                    .needing(REDIS),
            replicated(
                            "restart-before-failover",
                            DataLoss::masterRestartsBeforeFailover,
                            "The master is killed, and is back before any failover.")
                    .killing(),
            replicated(
                            "restart-before-failover-fsync",
                            DataLoss::masterRestartsBeforeFailover,
                            "As restart-before-failover, with appendfsync always.")
                    .killingWithFsync(),
            replicated(
                            "failover-no-replica",
                            FailoverFaults::leavesNoReplica,
                            "The master and one replica are killed under a holder, and the other takes over.")
                    .needing(REDIS)
                    .killing(),
            replicated("replica-down", FailoverFaults::replicaDown, "One of the two replicas is killed.")
                    .killing());

    private static final List<Scenario> ON_FIVE_MASTERS = List.of(
            quorum("minority-down", QuorumFaults::minorityDown, "One master is killed, and then a second.")
                    .needing(REDIS)
                    .killing(),
            quorum("minority-frozen", QuorumFaults::minorityFrozen, "One master stops answering, and then a second.")
                    .needing(REDIS),
            quorum("majority-down", QuorumFaults::majorityDown, "Three masters are killed, and come back.")
                    .excusing(OUTAGE)
                    .needing(REDIS)
                    .killing(),
            quorum("majority-down-fsync", QuorumFaults::majorityDown, "As majority-down, with appendfsync always.")
                    .excusing(OUTAGE)
                    .needing(REDIS)
                    .killingWithFsync(),
            quorum(
                            "master-restarts-empty",
                            QuorumFaults::masterRestartsEmpty,
                            "One master of a holder's bare majority restarts empty.")
                    .needing(REDIS_KEY),
            quorum(
                            "master-restarts-fsync",
                            QuorumFaults::masterRestarts,
                            "One master of a holder's bare majority restarts, with appendfsync always.")
                    .needing(REDIS_KEY)
                    .killingWithFsync(),
            quorum(
                            "master-restarts-stale",
                            QuorumFaults::masterRestartsStale,
                            "One master of a holder's bare majority restarts from an old snapshot.")
                    .needing(REDIS_KEY),
            quorum("master-flushed", QuorumFaults::masterFlushed, "One master of a holder's bare majority is flushed.")
                    .needing(REDIS_KEY),
            quorum(
                            "lease-ends-early",
                            QuorumFaults::leaseEndsEarly,
                            "The lock expires early on one master of a bare majority, as after a clock jump.")
                    .excusing(OVERLAP, STALE_ACCESS)
                    .needing(REDIS_KEY));

    private static final List<Scenario> ON_A_CLUSTER = List.of(
            sharded(
                    "slot-migration",
                    ClusterFaults::slotMigration,
                    "The lock's slot moves ahead of a release, and then twice under load."),
            sharded(
                            "migration-stalls",
                            ClusterFaults::migrationStalls,
                            "A migration stops half way, and the holder releases.")
                    .excusing(OUTAGE),
            sharded(
                    "cluster-lost-reply",
                    ServerFaults::lostReplyOnCluster,
                    "The connection breaks between a grant and its reply."),
            sharded(
                            "cluster-failover",
                            FailoverFaults::unreplicatedOnCluster,
                            "The replica misses a grant, and its master is killed and comes back.")
                    .killing(),
            sharded(
                            "cluster-failover-no-acks",
                            FailoverFaults::withoutAcksOnCluster,
                            "The replica misses a grant, and its master is killed; no ack is required.")
                    .killing(),
            sharded(
                    "cluster-failover-forced",
                    FailoverFaults::forced,
                    "CLUSTER FAILOVER FORCE promotes a replica that missed a grant."),
            sharded(
                            "cluster-no-replica-left",
                            FailoverFaults::leavesNoReplica,
                            "The master is killed under a holder and stays down, so its successor has no replica.")
                    .killing(),
            sharded(
                            "cluster-replica-down",
                            FailoverFaults::replicaDown,
                            "The only replica of the lock's master is killed.")
                    .killing());

    private Scenarios() {}

    /** Every scenario, in the order in which reports show them. */
    public static List<Scenario> all() {
        return Stream.of(ON_ONE_SERVER, ON_REPLICAS, ON_FIVE_MASTERS, ON_A_CLUSTER)
                .flatMap(List::stream)
                .toList();
    }

    /**
     * The scenario with this id, whatever its case and the spaces around it.
     *
     * @throws IllegalArgumentException if there is none, listing those that there are
     */
    public static Scenario byId(String id) {
        String wanted = id.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        List<String> ids = all().stream().map(Scenario::id).toList();
        if (!ids.contains(wanted)) {
            throw new IllegalArgumentException(
                    "There is no scenario " + Text.quote(id) + ". Choose from: " + String.join(", ", ids) + ".");
        }
        return all().get(ids.indexOf(wanted));
    }

    private static ScriptedScenario single(String id, Script script, String summary) {
        return new ScriptedScenario(id, Layout.SINGLE, script, summary);
    }

    private static ScriptedScenario replicated(String id, Script script, String summary) {
        return new ScriptedScenario(id, Layout.MASTER_REPLICA, script, summary);
    }

    private static ScriptedScenario quorum(String id, Script script, String summary) {
        return new ScriptedScenario(id, Layout.FIVE_MASTER, script, summary);
    }

    private static ScriptedScenario sharded(String id, Script script, String summary) {
        return new ScriptedScenario(id, Layout.CLUSTER, script, summary).needing(REDIS_KEY);
    }
}
