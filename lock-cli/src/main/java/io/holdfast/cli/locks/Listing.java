package io.holdfast.cli.locks;

import io.holdfast.Topology;
import io.holdfast.cli.redis.NoAnswer;
import io.holdfast.cli.redis.Parallel;
import io.holdfast.cli.redis.RecoveryState;
import io.holdfast.cli.redis.RedisTarget;
import io.holdfast.cli.redis.ServerSet;
import io.holdfast.cli.support.ByteString;
import io.holdfast.cli.support.Escapes;
import io.holdfast.cli.support.Json;
import io.holdfast.internal.util.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The locks of a whole deployment, by name. */
public final class Listing {
    private static final int EXAMPLES = 3;

    private final RedisTarget target;
    private final int masters;
    private final List<HeldLock> locks;
    private final SortedMap<LockName, String> otherKeys = new TreeMap<>();
    private final List<String> longerPrefixes;
    private final List<NoAnswer> failures;
    /** Those of the masters that were read to the end. */
    private final List<RecoveryState> recoveries;

    private Listing(RedisTarget target, List<MasterScan> scans) {
        this.target = target;
        masters = scans.size();
        failures = scans.stream().flatMap(scan -> scan.failure().stream()).toList();
        recoveries = scans.stream()
                .filter(scan -> scan.failure().isEmpty())
                .map(scan -> scan.recovery)
                .toList();
        Map<LockName, List<HeldLock>> copies = new TreeMap<>();
        for (MasterScan scan : scans) {
            scan.locks.forEach((name, lock) ->
                    copies.computeIfAbsent(name, first -> new ArrayList<>()).add(lock));
            otherKeys.putAll(scan.otherKeys);
        }
        // On a cluster, a lock is seen twice only if it moved in between.
        locks = copies.values().stream()
                .map(each -> isRedlock() ? RedlockHolder.merge(each, majority()) : each.get(0))
                .toList();
        longerPrefixes = scans.stream()
                .flatMap(scan -> scan.longerPrefixes.stream())
                .map(Escapes::show)
                .distinct()
                .sorted()
                .toList();
    }

    /** Throws {@link NoAnswer} if no master could be read. */
    public static Listing of(RedisTarget target) {
        try (ServerSet servers = ServerSet.find(target)) {
            servers.requireUsableMasters();
            Listing listing =
                    new Listing(target, Parallel.map(servers.masters(), master -> MasterScan.of(master, servers)));
            if (listing.failures.size() == listing.masters && listing.locks.isEmpty()) {
                NoAnswer first = listing.failures.get(0);
                throw new NoAnswer(first.why(), first.server(), problemOf(first));
            }
            return listing;
        }
    }

    public boolean isComplete() {
        return areEnough(
                recoveries.stream().filter(state -> !state.isUnderWay()).count());
    }

    /** Under Redlock every held lock is on one of any majority. */
    private boolean areEnough(long someMasters) {
        return someMasters >= (isRedlock() ? majority() : masters);
    }

    public void printTable(PrintWriter out) {
        if (!locks.isEmpty()) {
            new LockTable(locks, isRedlock() ? masters : 0).printTo(out);
        }
    }

    /** What the table does not show. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        failures.forEach(failure -> notes.add("Redis at " + failure.server() + " " + problemOf(failure)));
        if (!areEnough(masters - failures.size())) {
            notes.add("The list is incomplete: " + (masters - failures.size()) + " of " + masters
                    + " masters were read to the end.");
        } else if (!isComplete()) {
            notes.add("The list is incomplete until the recovery has ended.");
        } else if (locks.isEmpty()) {
            notes.add("No lock is held under the prefix " + Text.quote(target.prefix()) + ".");
        }
        // Locks without an epoch record are those of clients that have recovery off.
        notes.addAll(RecoveryState.remarks(recoveries.stream()
                .filter(state -> locks.isEmpty() || state.phase() != RecoveryState.Phase.NO_RECORD)
                .toList()));
        if (!otherKeys.isEmpty()) {
            notes.add("Keys of another type, whose names cannot be locked (" + otherKeys.size() + "): "
                    + examples(otherKeys.entrySet().stream()
                            .map(key -> key.getKey().label() + " (" + key.getValue() + ")")));
        }
        if (locks.stream().anyMatch(HeldLock::cut)) {
            notes.add("Only about " + MasterScan.MOST_HOLDERS + " holders were read of: "
                    + examples(locks.stream()
                            .filter(HeldLock::cut)
                            .map(lock -> lock.name().label())));
        }
        if (!longerPrefixes.isEmpty()) {
            notes.add("Some clients use a longer prefix. Give it as --prefix to see their paths and waiters: "
                    + examples(longerPrefixes.stream()));
        }
        return notes;
    }

    public Json toJson() {
        return Json.document()
                .with("topology", target.kindName())
                .with("prefix", target.prefix())
                .with("complete", isComplete())
                .with("masters", masters)
                .with(
                        "unread",
                        failures.stream()
                                .map(failure -> new Json()
                                        .with("server", failure.server())
                                        .with("problem", problemOf(failure)))
                                .toList())
                .with("recovering", RecoveryState.toJson(recoveries))
                // One at a time, since there can be very many.
                .with("locks", locks.stream().map(Listing::toJson).iterator())
                .with(
                        "otherKeys",
                        otherKeys.entrySet().stream()
                                .map(key -> key.getKey().addTo(new Json()).with("type", key.getValue()))
                                .iterator());
    }

    private static Json toJson(HeldLock lock) {
        return lock.name()
                .addTo(new Json())
                .with("waiters", lock.waiters())
                .with("masters", lock.masters())
                .with("moreHolders", lock.cut())
                .with("holders", lock.holders().stream().map(Listing::toJson).toList());
    }

    private static Json toJson(Holder holder) {
        boolean known = !holder.isForeign();
        ByteString host = known ? holder.host() : null;
        return new Json()
                .with("client", holder.client())
                .with("owner", holder.owner())
                .with("mode", Holder.nameOf(holder.mode()))
                .with("permits", holder.permits() == 0 ? null : holder.permits())
                .with("token", known ? holder.token() : null)
                .with("host", host)
                .with("pid", holder.pid())
                .with("thread", holder.thread())
                .with("traceId", holder.traceId())
                .with("ageMillis", known ? holder.ageMillis() : null)
                .with("remainingMillis", holder.millisLeft() == Holder.FOREVER ? null : holder.millisLeft())
                .with("masters", holder.masters());
    }

    private static String problemOf(NoAnswer failure) {
        return failure.problem()
                + (failure.why() == NoAnswer.Cause.FORBIDDEN
                        ? " Listing needs +scan +hscan +type +pttl +zcard +zscore +time +get +zrange, and the keys under the prefix."
                        : "");
    }

    private static String examples(Stream<String> all) {
        List<String> first = all.limit(EXAMPLES + 1).toList();
        return first.stream().limit(EXAMPLES).collect(Collectors.joining(", "))
                + (first.size() > EXAMPLES ? " and more" : "");
    }

    private boolean isRedlock() {
        return target.is(Topology.Kind.REDLOCK);
    }

    private int majority() {
        return masters / 2 + 1;
    }
}
