package io.holdfast.chaos.check;

import io.holdfast.chaos.history.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The calls and deadlines of one lock name. */
final class LockTimeline {
    private final Map<String, Caller> callers = new HashMap<>();
    private final List<Event> deadlines = new ArrayList<>();

    private record Caller(String actor, Map<Long, Call> calls) {}

    void addToCall(Event event) {
        Caller caller = callers.computeIfAbsent(event.actor(), actor -> new Caller(actor, new HashMap<>()));
        caller.calls()
                .computeIfAbsent(event.attempt(), id -> new Call(caller.actor()))
                .apply(event);
    }

    void addDeadline(Event event) {
        deadlines.add(event);
    }

    List<Event> deadlines() {
        return deadlines;
    }

    /** The calls for the plain lock that pass the test, in the order of one of their instants. */
    Sorted calls(Predicate<Call> test, ToLongFunction<Call> instant) {
        return Sorted.of(plainCalls(), test, instant);
    }

    List<Call> plainCalls() {
        return allCalls().filter(call -> call.scope == null).toList();
    }

    Stream<Call> allCalls() {
        return callers.values().stream().flatMap(caller -> caller.calls().values().stream());
    }

    record Sorted(List<Call> all, ToLongFunction<Call> instant) {
        static Sorted of(List<Call> calls, Predicate<Call> test, ToLongFunction<Call> instant) {
            return new Sorted(
                    calls.stream()
                            .filter(test)
                            .sorted(Comparator.comparingLong(instant))
                            .toList(),
                    instant);
        }

        /** Those whose instant is at or after {@code from} and before {@code to}. */
        List<Call> between(long from, long to) {
            return from >= to ? List.of() : all.subList(countBefore(from), countBefore(to));
        }

        int countBefore(long time) {
            int low = 0;
            int high = all.size();
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (instant.applyAsLong(all.get(middle)) < time) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }
}
