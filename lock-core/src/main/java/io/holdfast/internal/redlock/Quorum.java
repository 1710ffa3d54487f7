package io.holdfast.internal.redlock;

import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.protocol.MasterFailure;
import io.holdfast.internal.util.Scheduler;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;

/**
 * The set of masters.
 *
 * @param slowMasterTimeoutNanos how long a master may lag behind a majority before a decision is made without it
 */
record Quorum(List<QuorumMember> members, Scheduler scheduler, long slowMasterTimeoutNanos) {

    int size() {
        return members.size();
    }

    QuorumMember member(int index) {
        return members.get(index);
    }

    boolean isMajority(int count) {
        return count > size() / 2;
    }

    long deadline() {
        return member(0).master().deadline();
    }

    /**
     * The masters that have stopped answering. A request to one might still be granted, and would leave a release to
     * repeat, so rounds skip them. None is skipped if the rest are no majority.
     */
    BitSet mastersToSkip() {
        BitSet silent = new BitSet();
        for (int index = 0; index < size(); index++) {
            if (!member(index).isResponsive()) {
                silent.set(index);
            }
        }
        return isMajority(size() - silent.cardinality()) ? silent : new BitSet();
    }

    /** The median of the masters' clocks, or 0 before any has answered. The client's wall clock plays no part. */
    long micros() {
        long now = scheduler.nanoTime();
        long[] clocks = new long[size()];
        int known = 0;
        for (QuorumMember member : members) {
            OptionalLong clock = member.micros(now);
            if (clock.isPresent()) {
                clocks[known++] = clock.getAsLong();
            }
        }
        Arrays.sort(clocks, 0, known);
        return clocks[known / 2];
    }

    /**
     * Records the time and run id from a master's reply. Throws if another address has the same run id, since that
     * server would vote twice.
     */
    void recordClockAndRun(QuorumMember member, long askedAt, long micros, String runId) {
        member.recordClockAndRun(askedAt, micros, runId);
        if (runId.equals(ServerInfo.NOT_REPORTED)) {
            return;
        }
        for (QuorumMember other : members) {
            if (other != member && other.runId().equals(runId)) {
                throw new MasterFailure(
                        Reason.MISCONFIGURED,
                        "Redlock masters " + other.master().address() + " and "
                                + member.master().address()
                                + " are the same server, listed twice. Each master must be a separate server.",
                        null);
            }
        }
    }
}
