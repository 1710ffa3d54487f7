package io.holdfast.chaos.check;

import io.holdfast.chaos.check.Call.Outcome;
import io.holdfast.chaos.check.Outage.Asking;
import io.holdfast.chaos.history.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a fault cost the users of a lock, as far as one cell's history shows. It has no bearing on the verdict.
 *
 * @param outage the longest time for which callers asked in vain for a lock that no working client held; null if the
 *     history does not show it
 * @param holder the worst that became of a client that held a lock when a fault began or ended; null if no such client
 *     lived to release it
 */
public record FaultCost(@Nullable Outage outage, @Nullable Holder holder) {
    /** What became of a holder before it released, best first. */
    public enum Holder {
        KEPT,
        /** Its lock stopped claiming the hold, and nobody else got in. */
        WARNED,
        /** Another client was granted the lock. */
        LOST;

        public String id() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Empty if the history has no fault, or was not played to its end. The events may come in any order. */
    public static Optional<FaultCost> of(List<Event> history) {
        NavigableSet<Long> faults = instantsOf(history, Event.Type.FAULT);
        if (faults.isEmpty() || instantsOf(history, Event.Type.END).isEmpty()) {
            return Optional.empty();
        }
        Collection<LockTimeline> locks = byLock(history);
        NavigableSet<Long> changes = instantsOf(history, Event.Type.HEALED);
        changes.addAll(faults);
        Holder holder = locks.stream()
                .flatMap(lock -> holdersAt(changes, granted(lock)))
                .max(Comparator.naturalOrder())
                .orElse(null);
        List<Event> probes = history.stream()
                .filter(event -> event.type() == Event.Type.PROBED)
                .toList();
        return Optional.of(new FaultCost(longestOutage(locks, probes, faults.first()), holder));
    }

    private static @Nullable Outage longestOutage(Collection<LockTimeline> locks, List<Event> probes, long fault) {
        // A probe that failed on healthy servers says nothing about the fault, and without it an outage could be
        // missed.
        if (!probes.isEmpty() && probes.stream().noneMatch(probe -> probe.held() && probe.at() < fault)) {
            return null;
        }
        List<Outage> outages = ofAllNames(locks, probes, fault);
        locks.forEach(lock -> outages.addAll(ofOneName(lock, fault)));
        return outages.stream().max(Comparator.comparingLong(Outage::millis)).orElse(null);
    }

    /** The probe's names are always free, so its waits count until anybody is granted anything. */
    private static List<Outage> ofAllNames(Collection<LockTimeline> locks, List<Event> probes, long fault) {
        NavigableSet<Long> grants = new TreeSet<>();
        locks.forEach(lock -> granted(lock).forEach(call -> grants.add(call.returned)));
        probes.stream().filter(Event::held).forEach(probe -> grants.add(probe.at()));
        List<Asking> calls = probes.stream()
                .map(probe -> new Asking(probe.at() - probe.millis() * 1_000_000, probe.at()))
                .toList();
        return after(Stream.concat(Stream.of(fault), grants.tailSet(fault).stream()), calls, grants);
    }

    /** A name is free from a deadline on, which says that no working client holds it, and from its last holder's release. */
    private static List<Outage> ofOneName(LockTimeline lock, long fault) {
        List<Call> holds = granted(lock);
        NavigableSet<Long> deadlines =
                lock.deadlines().stream().map(Event::at).collect(Collectors.toCollection(TreeSet::new));
        Stream<Long> releases = holds.stream()
                .map(hold -> hold.releasing)
                .filter(at -> at != Call.NEVER)
                .filter(at -> holds.stream()
                        .noneMatch(other -> other.returned < at
                                && at < Math.min(other.releasing, next(deadlines, other.returned))));
        // A call that never ended belongs to a client that was killed.
        List<Asking> calls = lock.allCalls()
                .filter(call -> call.outcome != Outcome.PENDING)
                .map(call -> new Asking(call.invoked, call.returned))
                .toList();
        return after(
                Stream.concat(deadlines.stream(), releases).filter(at -> at >= fault),
                calls,
                holds.stream().map(hold -> hold.returned).collect(Collectors.toCollection(TreeSet::new)));
    }

    private static List<Outage> after(Stream<Long> instants, List<Asking> calls, NavigableSet<Long> grants) {
        return instants.flatMap(since -> Outage.findAll(calls, since, next(grants, since)).stream())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static Stream<Holder> holdersAt(NavigableSet<Long> instants, List<Call> holds) {
        return holds.stream()
                .filter(hold -> hold.releasing != Call.NEVER && next(instants, hold.returned) < hold.releasing)
                .map(hold -> {
                    if (holds.stream()
                            .anyMatch(other -> hold.returned < other.returned && other.returned < hold.releasing)) {
                        return Holder.LOST;
                    }
                    return hold.toldOfLoss <= hold.releasing ? Holder.WARNED : Holder.KEPT;
                });
    }

    private static Collection<LockTimeline> byLock(List<Event> history) {
        Map<String, LockTimeline> locks = new HashMap<>();
        for (Event event : history) {
            if (event.type() == Event.Type.MUST_FREE || event.type() == Event.Type.MUST_SERVE) {
                locks.computeIfAbsent(event.lock(), name -> new LockTimeline()).addDeadline(event);
            } else if (event.attempt() != 0 && event.type() != Event.Type.WROTE) {
                locks.computeIfAbsent(event.lock(), name -> new LockTimeline()).addToCall(event);
            }
        }
        return locks.values();
    }

    private static List<Call> granted(LockTimeline lock) {
        return lock.allCalls().filter(call -> call.outcome == Outcome.GRANTED).toList();
    }

    private static NavigableSet<Long> instantsOf(List<Event> history, Event.Type type) {
        return history.stream()
                .filter(event -> event.type() == type)
                .map(Event::at)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static long next(NavigableSet<Long> instants, long after) {
        return Objects.requireNonNullElse(instants.higher(after), Call.NEVER);
    }
}
