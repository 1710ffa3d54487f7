package io.holdfast.internal.node;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What INFO says about a server. A text field that INFO lacks is {@link #NOT_REPORTED}.
 *
 * @param evictionPolicy {@code noeviction} also where there is no memory limit
 * @param liveReplicas how many replicas are online and have acknowledged lately; -1 if not reported
 * @param multiWriter the product, if it is one that takes writes in several places and lets the last writer win
 * @param startedBy the latest {@link System#nanoTime()} at which the server can have started; null if its uptime is not
 *     reported
 */
public record ServerInfo(
        String runId,
        String replicationId,
        boolean replica,
        boolean clusterMode,
        String evictionPolicy,
        int liveReplicas,
        @Nullable String multiWriter,
        @Nullable Long startedBy) {
    public static final String NOT_REPORTED = "-";
    public static final ServerInfo UNKNOWN =
            new ServerInfo(NOT_REPORTED, NOT_REPORTED, false, false, NOT_REPORTED, -1, null, null);

    /** Redis 6 takes one section for each command. Only an Active-Active database has the last, and Redis answers it with nothing. */
    public static final List<String> SECTIONS = List.of("server", "replication", "memory", "crdt");

    /** A step of the server's clock can make its uptime negative, or absurdly long. */
    private static final long LONGEST_UPTIME_SECONDS = 1_000_000_000L;

    private static final Pattern SECONDS = Pattern.compile("-?\\d{1,18}");
    private static final String NO_EVICTION = "noeviction";
    /** A replica acknowledges once a second, and its lag is in whole seconds. */
    private static final Pattern LIVE_REPLICA = Pattern.compile("state=online,offset=\\d+,lag=[01]\\b");

    public static ServerInfo parse(String text) {
        String uptime = field(text, "uptime_in_seconds");
        return new ServerInfo(
                field(text, "run_id"),
                field(text, "master_replid"),
                field(text, "role").equals("slave"),
                field(text, "redis_mode").equals("cluster")
                        || field(text, "server_mode").equals("cluster"),
                field(text, "maxmemory").equals("0") ? NO_EVICTION : field(text, "maxmemory_policy"),
                field(text, "connected_slaves").equals(NOT_REPORTED)
                        ? -1
                        : (int) LIVE_REPLICA.matcher(text).results().count(),
                multiWriterIn(text),
                SECONDS.matcher(uptime).matches()
                        ? System.nanoTime()
                                - TimeUnit.SECONDS.toNanos(
                                        Math.max(0, Math.min(Long.parseLong(uptime), LONGEST_UPTIME_SECONDS)))
                        : null);
    }

    /** What is known after a later INFO that read only the server section. */
    public ServerInfo withRunIn(String section) {
        String run = field("\n" + section, "run_id");
        return run.equals(runId)
                ? this
                : new ServerInfo(
                        run, replicationId, replica, clusterMode, evictionPolicy, liveReplicas, multiWriter, null);
    }

    /** Whether it reports neither a run id nor a replication id, so that a restart or failover cannot be seen. */
    public boolean isAnonymous() {
        return runId.equals(NOT_REPORTED) && replicationId.equals(NOT_REPORTED);
    }

    public boolean reportsRunIdAndUptime() {
        return startedBy != null && !runId.equals(NOT_REPORTED);
    }

    /** 0 if it is not reported. */
    public long uptimeSeconds() {
        return startedBy == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedBy);
    }

    /** Whether it can let in a second holder in a way that no recovery makes up for. */
    public boolean isUnsafe() {
        return multiWriter != null || evictsAnyKey();
    }

    /** Also true of a server that does not report its policy. */
    public boolean mayEvict() {
        return !evictionPolicy.equals(NO_EVICTION);
    }

    public boolean evictsAnyKey() {
        return evictionPolicy.startsWith("allkeys");
    }

    private static @Nullable String multiWriterIn(String text) {
        if (!field(text, "crdt_config_version").equals(NOT_REPORTED)) {
            return "an Active-Active database";
        }
        if (field(text, "role").equals("active-replica")) {
            return "KeyDB with active replication";
        }
        return field(text, "upstash_version").equals(NOT_REPORTED) ? null : "Upstash";
    }

    private static String field(String text, String name) {
        int line = text.indexOf("\n" + name + ":");
        if (line < 0) {
            return NOT_REPORTED;
        }
        int start = line + name.length() + 2;
        int end = start;
        while (end < text.length() && !Character.isWhitespace(text.charAt(end))) {
            end++;
        }
        return end == start ? NOT_REPORTED : text.substring(start, end);
    }
}
