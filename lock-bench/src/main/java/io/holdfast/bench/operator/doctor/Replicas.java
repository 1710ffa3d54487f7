package io.holdfast.bench.operator.doctor;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.bench.operator.Raw;
import io.holdfast.bench.operator.redis.Reply;
import io.holdfast.bench.operator.redis.Server;
import io.holdfast.bench.operator.redis.Target;
import java.util.List;
import java.util.Optional;

/** Whether a master's replicas can give the acks that clients ask for, and whether those cover a failover. */
record Replicas(Target target, Probes probes) {
    private static final int PROBE_LIFE_MILLIS = 10_000;

    Verdict judge(Server master) {
        long online = master.info("replication").all().entrySet().stream()
                .filter(field ->
                        field.getKey().matches("slave\\d+") && field.getValue().contains("state=online"))
                .count();
        int acks = target.topology().options().replicaAcks();
        String state = "Replicas online: " + online + ". Acks: " + acks + ". ";
        if (online < acks) {
            return Verdict.fail(state + "No lock can be granted.", "Add replicas, or lower withReplicaAcks.");
        }
        Optional<Raw> key = probes.spareKeyOn(master).filter(any -> acks > 0);
        long confirmed = key.isEmpty() ? acks : confirmations(master, key.get(), acks);
        if (confirmed < acks) {
            return Verdict.fail(
                    state + "But " + confirmed + " confirmed a write in time, so no lock can be granted.",
                    "Find out why replication lags.");
        }
        if (online == 0) {
            return target.is(Topology.Kind.SINGLE) || target.is(Topology.Kind.REDLOCK)
                    ? Verdict.ok(state + "No failover can lose a lock.")
                    : Verdict.warn(state + "While this master is down, its locks are unavailable.", "Add a replica.");
        }
        if (online > acks) {
            return Verdict.warn(
                    state + "A failover can promote a replica that lacks a held lock, and let in a second holder.",
                    target.is(Topology.Kind.REDLOCK)
                            ? "Redlock needs no replicas. Remove them, or never promote one."
                            : "Use withReplicaAcks(" + online + "), which grants nothing while a replica is away, or"
                                    + " have the resource check tokens. Give this command the value with --replica-acks.");
        }
        return Verdict.ok(state + "Every replica must confirm a lock.");
    }

    /** WAIT confirms only a real write. It holds up this connection and no other. */
    private long confirmations(Server master, Raw key, int acks) {
        long patience = Math.min(
                BackendOptions.defaults().commandTimeout().toMillis(),
                target.timeout().toMillis() / 2);
        List<Reply> replies = master.link()
                .run(List.of(
                        List.of("SET", key, "", "PX", PROBE_LIFE_MILLIS),
                        List.of("WAIT", acks, patience),
                        List.of("DEL", key)));
        replies.get(0).require();
        return replies.get(1).number();
    }
}
