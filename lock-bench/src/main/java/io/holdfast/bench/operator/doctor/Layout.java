package io.holdfast.bench.operator.doctor;

import io.holdfast.Topology;
import io.holdfast.bench.operator.redis.NoAnswer;
import io.holdfast.bench.operator.redis.Reply;
import io.holdfast.bench.operator.redis.Server;
import io.holdfast.bench.operator.redis.Servers;
import io.holdfast.internal.node.Slots;
import java.util.List;

/** Whether the servers are all there. */
record Layout(Servers servers) {
    private static final int FEWEST_SENTINELS = 3;

    Verdict reach(Server server) {
        boolean isMaster = servers.masters().contains(server);
        String role = isMaster ? "The master " : "The replica ";
        NoAnswer trouble = server.trouble().orElse(null);
        if (trouble == null) {
            return Verdict.ok(role + "answers (" + server.version() + ").");
        }
        if (trouble.why() == NoAnswer.Cause.LOGIN) {
            return Verdict.fail(role + trouble.problem(), "Create the user on every server. Users are not replicated.");
        }
        List<Server> masters = servers.masters();
        boolean hasMajority = servers.target().is(Topology.Kind.REDLOCK)
                && masters.stream().filter(Server::isReached).count() > masters.size() / 2;
        return Verdict.failIf(
                isMaster && !hasMajority, role + trouble.problem(), "Bring it back, or open the way to this address.");
    }

    Verdict sentinel(Server sentinel) {
        Servers.Opinion opinion;
        try {
            opinion = servers.opinionOf(sentinel);
        } catch (NoAnswer silent) {
            return Verdict.warn("The Sentinel " + silent.problem(), "Mend it, or take it off the clients' list.");
        }
        if (!opinion.master().equals(servers.masters().get(0).endpoint())) {
            return Verdict.warn(
                    "The Sentinel names another master, " + opinion.master().address() + ".",
                    "Unless a failover is under way, check that it can reach the other Sentinels.");
        }
        String name = servers.target().topology().masterName().orElseThrow();
        Reply quorum = sentinel.link().call("SENTINEL", "CKQUORUM", name);
        if (quorum.failedWith("NOQUORUM")) {
            return Verdict.warn(
                    "There can be no failover: " + quorum.quotedError() + ".",
                    "Bring the missing Sentinels back, or lower the quorum.");
        }
        quorum.require();
        long count = sentinel.link().call("SENTINEL", "MASTER", name).pairs().number("num-other-sentinels") + 1;
        return count < FEWEST_SENTINELS
                ? Verdict.warn("With fewer than 3 Sentinels, losing one stops failovers.", "Run 3, on separate hosts.")
                : Verdict.ok("The Sentinel names this master, and has a quorum.");
    }

    Verdict slots() {
        int served = servers.masters().stream()
                .mapToInt(master -> servers.slotsOf(master).cardinality())
                .sum();
        return served == Slots.COUNT
                ? Verdict.ok("Every slot has a master.")
                : Verdict.fail(
                        "Slots without a master, whose locks are unavailable: " + (Slots.COUNT - served) + ".",
                        "Assign them, as with redis-cli --cluster fix.");
    }
}
