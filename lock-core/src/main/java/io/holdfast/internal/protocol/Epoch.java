package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.ServerInfo;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken run of a master's data, as a client last read it. A restart, a promotion or a flush ends it. An epoch begins
 * closed, while holders write their locks back, and grants count only once it is open.
 *
 * @param identity the server on which it began, as {@link #identityOf} writes that
 * @param closedMillis how much longer it stays closed at least; 0 if it is open
 * @param inherited whether it began on older data, which may hold locks that have since been released
 * @param server the server from which it was read
 */
record Epoch(String id, String identity, long closedMillis, boolean inherited, ServerInfo server) {
    /** Null if the master has no record. */
    static @Nullable Epoch parse(ScriptReply reply) {
        if (reply.text().equals("missing")) {
            return null;
        }
        String[] words = reply.text().split(" ", -1);
        return new Epoch(words[0], words[1], Long.parseLong(words[2]), words[3].equals("1"), reply.server());
    }

    /**
     * The identity includes whether the server evicts, so that turning eviction on starts a new epoch. Its holders then
     * write their entries again, this time with backups, which also restores any that were evicted already.
     */
    static String identityOf(ServerInfo server) {
        return server.isAnonymous()
                ? ServerInfo.NOT_REPORTED
                : server.runId() + ":" + server.replicationId() + policyOf(server);
    }

    boolean isOpen() {
        return closedMillis == 0;
    }

    boolean isRecordedIn(@Nullable String record) {
        return record != null && record.startsWith(id) && record.startsWith(" ", id.length());
    }

    boolean beganOn(ServerInfo other) {
        return fits(identity, other);
    }

    /** Whether a recorded identity is this server's. A server that reports no identity matches any. */
    static boolean fits(String identity, ServerInfo server) {
        int afterRun = server.runId().length() + 1;
        String policy = policyOf(server);
        // Every grant is checked, so the server's identity is compared in place.
        return server.isAnonymous()
                || (identity.length() == afterRun + server.replicationId().length() + policy.length()
                        && identity.startsWith(server.runId())
                        && identity.charAt(afterRun - 1) == ':'
                        && identity.startsWith(server.replicationId(), afterRun)
                        && identity.endsWith(policy));
    }

    private static String policyOf(ServerInfo server) {
        return server.mayEvict() ? ":evicts" : ":keeps";
    }
}
