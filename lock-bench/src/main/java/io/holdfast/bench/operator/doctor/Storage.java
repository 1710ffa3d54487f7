package io.holdfast.bench.operator.doctor;

import io.holdfast.Topology;
import io.holdfast.bench.operator.redis.Reply;
import io.holdfast.bench.operator.redis.Server;
import io.holdfast.bench.operator.redis.Target;

/** Whether a server keeps the locks that it has granted. */
final class Storage {
    private static final int NEARLY_FULL_PERCENT = 90;

    private Storage() {}

    static Verdict eviction(Server server) {
        Reply.Fields memory = server.info("memory");
        String policy = memory.text("maxmemory_policy");
        long limit = memory.number("maxmemory");
        if (!policy.equals("noeviction")) {
            return Verdict.failIf(
                    limit > 0,
                    "maxmemory-policy is " + policy + ", so Redis can evict a held lock and let in a second holder"
                            + (limit > 0 ? "." : ", as soon as maxmemory is set."),
                    "Set maxmemory-policy noeviction. If this server is a cache, give the locks another.");
        }
        if (limit > 0 && memory.number("used_memory") * 100 >= limit * NEARLY_FULL_PERCENT) {
            return Verdict.warn(
                    "Over " + NEARLY_FULL_PERCENT + "% of maxmemory is in use. At the limit no lock is granted.",
                    "Free some memory, or raise maxmemory.");
        }
        return Verdict.ok("maxmemory-policy is noeviction.");
    }

    static Verdict persistence(Server server, Target target) {
        Reply.Fields state = server.info("persistence");
        if (target.is(Topology.Kind.REDLOCK) && state.number("aof_enabled") == 0) {
            return Verdict.ok("appendonly is off. That is safe while the clients keep Redlock's restart check on.");
        }
        if (target.is(Topology.Kind.REDLOCK)) {
            return Verdict.ok("appendonly is on, which Redlock needs only with its restart check off.");
        }
        String cure = "Set appendonly yes and appendfsync always, or keep a crashed master down for one lease.";
        if (state.number("aof_enabled") == 0) {
            return Verdict.warn(
                    "appendonly is off, so a restart forgets held locks and can let in a second holder.", cure);
        }
        String sync = setting(server, "appendfsync");
        if (!sync.equals("always")) {
            return Verdict.warn("appendfsync is " + sync + ", so a crash of the host can lose the latest locks.", cure);
        }
        if (setting(server, "no-appendfsync-on-rewrite").equals("yes")) {
            return Verdict.warn(
                    "Nothing is synced during a rewrite, so a crash of the host can then lose locks.",
                    "Set no-appendfsync-on-rewrite no.");
        }
        return Verdict.ok("Every write is synced to disk.");
    }

    private static String setting(Server server, String name) {
        return server.link().call("CONFIG", "GET", name).pairs().text(name);
    }
}
