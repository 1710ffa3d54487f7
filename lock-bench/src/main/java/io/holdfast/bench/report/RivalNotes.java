package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.catalog.Libraries;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a rival's maintainer would add to a cell that is not safe: what its manual says, and what would avoid it. */
final class RivalNotes {
    private static final Set<VerdictStyle> EXPLAINED =
            Set.of(VerdictStyle.BROKEN, VerdictStyle.FENCED, VerdictStyle.UNAVAILABLE);

    private static final List<Note> NOTES = List.of(
            new Note(
                    "redisson.*|spring.*|zookeeper|etcd|postgres",
                    "owner-thread-dies",
                    "The lock lasts as long as its client, by design. A release in a finally block avoids this."),
            new Note(
                    "redisson",
                    "holder-pause",
                    "Redisson's manual advises RFencedLock for guarding an outside resource: see redisson-fenced."),
            new Note(
                    "redisson",
                    "interrupted-acquire",
                    "The watchdog renews a lock whose call threw. An explicit leaseTime would end it."),
            new Note(
                    "redisson",
                    "minority-.*|master-.*|lease-ends-early",
                    "Redisson has deprecated RedLock in favour of RLock and RFencedLock."),
            new Note(
                    "redisson",
                    "minority-.*",
                    "It asks the masters in turn, here with its default timeout and retries. Redlock's description"
                            + " advises a timeout far shorter than the lease."),
            new Note("redisson", "majority-down.*", "No lock may grant without a majority."),
            new Note(
                    "redisson(-fenced)?",
                    ".*failover-no-acks",
                    "The fault turns off the replica check, which Redisson has on by default."),
            new Note(
                    "redisson(-fenced)?",
                    "stale-replica-promoted.*|manual-failover",
                    "One replica's ack satisfies Redisson's check, and the rig promotes the other. Left alone, the"
                            + " Sentinels prefer the replica that has the most data."),
            new Note(
                    "redisson(-fenced)?",
                    "planned-failover",
                    "It depends on timing. The old master grants for a moment longer, and its other replica confirms."),
            new Note(
                    "redisson(-fenced)?|spring.*|shedlock.*|v4",
                    "(server|double|paused)-restart|restart-before-failover|master-restarts-empty",
                    "Redis has no disk here. The faults whose names end in -fsync show the lock with one."),
            new Note(
                    "redisson(-fenced)?|spring.*|shedlock.*|v4",
                    "eviction",
                    "The fault sets volatile-lru. Redis's default policy, noeviction, avoids this."),
            new Note(
                    "spring.*|shedlock.*|v4",
                    "(paused-|manual-|planned-|cluster-)?failover(-no-acks|-forced)?|stale-replica-promoted.*",
                    "It does not wait for replicas, and does not claim to survive a failover."),
            new Note(
                    "spring.*|shedlock.*|v4",
                    "holder-pause",
                    "It promises one holder only until the lease ends, and has no token."),
            new Note(
                    "shedlock",
                    "late-release|release-race",
                    "Its README says that a task must end within lockAtMostFor. With safeUpdate, a release checks the"
                            + " owner: see shedlock-safe."),
            new Note(
                    "redisson(-fenced)?|spring.*|shedlock.*|v4",
                    ".*lost-reply|cluster-replica-down",
                    "A call whose outcome is unknown can leave the lock taken until its lease ends."),
            new Note("spring.*|shedlock.*", "interrupted-acquire", "The lock stays taken only until its lease ends."),
            new Note(
                    "v4",
                    "(server|double|paused)-restart-fsync|restart-before-failover-fsync",
                    "Its release can fail on a pooled connection that the restart closed, and it does not try again."),
            new Note(
                    "zookeeper|etcd|postgres",
                    "dead-waiters|frozen-waiter",
                    "A waiter keeps its place for as long as its session, which is 12 s here. A shorter session"
                            + " shortens the wait."),
            new Note(
                    "postgres",
                    ".*-restart.*|holder-pause",
                    "The rig guards a resource outside the database. Work on the lock's own connection would end with"
                            + " the lock, and need no token."));

    /** The first two are patterns of whole ids. */
    private record Note(String candidates, String scenarios, String text) {
        boolean explains(ChaosRow row) {
            return !CandidateNames.isOurs(row.candidate())
                    && !Libraries.of(row.candidate()).isEmpty()
                    && EXPLAINED.contains(VerdictStyle.of(row))
                    && row.candidate().matches(candidates)
                    && row.scenario().matches(scenarios);
        }
    }

    private RivalNotes() {}

    static List<String> on(ChaosRow row) {
        return NOTES.stream().filter(note -> note.explains(row)).map(Note::text).toList();
    }

    /** A row for each note that explains one of these cells. */
    static Table table(List<ChaosRow> rows) {
        Table table = new Table(3, List.of("locks", "faults", "note"));
        for (Note note : NOTES) {
            List<ChaosRow> cells = rows.stream().filter(note::explains).toList();
            if (!cells.isEmpty()) {
                table.add(List.of(ids(cells, ChaosRow::candidate), ids(cells, ChaosRow::scenario), note.text()));
            }
        }
        return table;
    }

    private static String ids(List<ChaosRow> cells, Function<ChaosRow, String> id) {
        return cells.stream().map(id).distinct().collect(Collectors.joining(", "));
    }
}
