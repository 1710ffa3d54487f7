package io.holdfast.bench.report.timeline;

import io.holdfast.bench.report.chart.Scale;
import io.holdfast.chaos.history.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * An event of a history that the timeline numbers and explains.
 *
 * @param actor empty for what the rig did
 */
record NotableEvent(long at, Kind kind, String actor, String text) {
    /** More numbers than this do not fit side by side on a phone. */
    private static final int MOST = 12;

    /** The most important kinds come first. */
    enum Kind {
        OVERLAP(2),
        REFUSED(2),
        DAMAGE(2),
        FAULT(5),
        HEALED(3),
        NOTICE(2),
        GRANT(2),
        ERROR(2);

        private final int most;

        Kind(int most) {
            this.most = most;
        }
    }

    /** In the order of their time, as the events must be. */
    static List<NotableEvent> allIn(List<Event> events, List<AcquireSpan.Overlap> overlaps) {
        List<NotableEvent> moments = new ArrayList<>();
        overlaps.forEach(overlap -> moments.add(of(overlap)));
        Event deadline = null;
        for (Event event : events) {
            String actor = event.actor();
            switch (event.type()) {
                case FAULT -> moments.add(of(event, Kind.FAULT, "Fault: " + event.note()));
                case HEALED -> moments.add(of(event, Kind.HEALED, "Then " + event.note()));
                case FENCED -> moments.add(of(event, Kind.REFUSED, "The resource refuses the old token of " + actor));
                case LOST -> moments.add(of(event, Kind.NOTICE, "The lock tells " + actor + " that it is lost"));
                case FAILED -> moments.add(of(event, Kind.ERROR, "A call by " + actor + " throws: " + event.note()));
                case SELF_BLOCKED -> moments.add(of(event, Kind.DAMAGE, "Its own hold keeps " + actor + " out"));
                case MISSED -> moments.add(of(event, Kind.NOTICE, "The fault misses the lock: " + event.note()));
                case ABORTED -> moments.add(of(event, Kind.DAMAGE, "The run is cut short: " + event.note()));
                case MUST_FREE, MUST_SERVE -> deadline = deadline == null ? event : deadline;
                case WROTE -> {
                    if (event.read() != event.replaced()) {
                        String write = actor + " read " + event.read() + " and overwrites " + event.replaced();
                        moments.add(of(event, Kind.DAMAGE, "An update is lost: " + write));
                    }
                }
                case ACQUIRED -> {
                    if (deadline != null) {
                        moments.add(of(event, Kind.GRANT, "Granted to " + actor + ", " + since(deadline, event)));
                        deadline = null;
                    }
                }
                case END -> {
                    if (deadline != null) {
                        moments.add(of(event, Kind.DAMAGE, "Still no grant, " + since(deadline, event)));
                    }
                }
                default -> {}
            }
        }
        moments.sort(Comparator.comparingLong(NotableEvent::at));
        return moments;
    }

    /** The first few of each kind, in the order of their time. */
    static List<NotableEvent> chief(List<NotableEvent> moments) {
        Map<Kind, Integer> seen = new EnumMap<>(Kind.class);
        List<NotableEvent> firsts = new ArrayList<>();
        for (NotableEvent moment : moments) {
            if (seen.merge(moment.kind, 1, Integer::sum) <= moment.kind.most) {
                firsts.add(moment);
            }
        }
        return firsts.stream()
                .sorted(Comparator.comparing(NotableEvent::kind))
                .limit(MOST)
                .sorted(Comparator.comparingLong(NotableEvent::at))
                .toList();
    }

    static String span(long nanos) {
        return Scale.time(nanos / 1e3);
    }

    private static String since(Event deadline, Event event) {
        return span(event.at() - deadline.at()) + " after " + deadline.note();
    }

    private static NotableEvent of(Event event, Kind kind, String text) {
        return new NotableEvent(event.at(), kind, event.actor(), text);
    }

    private static NotableEvent of(AcquireSpan.Overlap overlap) {
        AcquireSpan first = overlap.first();
        AcquireSpan second = overlap.second();
        String tokens = second.token > first.token ? "the later has the higher token" : "the token did not rise";
        return new NotableEvent(
                overlap.from(),
                Kind.OVERLAP,
                second.actor,
                "Both " + first.actor + " and " + second.actor + " hold the lock, for "
                        + span(overlap.to() - overlap.from()) + "; "
                        + (first.token == 0 || second.token == 0 ? "there are no tokens" : tokens));
    }
}
