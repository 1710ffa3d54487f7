package io.holdfast.chaos.check;

import io.holdfast.chaos.history.Event;
import java.util.ArrayList;
import java.util.List;

/** Builds a history of one lock, with times in milliseconds. */
final class Story {
    private static final long LEASE_MILLIS = 30_000;

    final List<Event> events = new ArrayList<>();
    private long attempts;

    /** Asked for just before {@code from}, and released at {@code to}. */
    Story hold(String actor, long from, long to, long token) {
        ask(actor, from - 1).granted(from, token).release(to, to + 1, true);
        return this;
    }

    Asking ask(String actor, long at) {
        return ask(actor, at, LEASE_MILLIS);
    }

    Asking ask(String actor, long at, long leaseMillis) {
        Asking asking = new Asking(actor, ++attempts);
        asking.add(Event.Type.ACQUIRING, at, 0, false, leaseMillis);
        return asking;
    }

    Story rig(Event.Type type, long at, long millis) {
        events.add(new Event(at * 1_000_000, type, "", "L", 0, 0, false, millis, 0, 0, "the crash"));
        return this;
    }

    Story access(Event.Type type, String actor, long at, long read, long replaced) {
        events.add(new Event(at * 1_000_000, type, actor, "L", 1, 0, false, 0, read, replaced, ""));
        return this;
    }

    Story pause(String actor, long from, long to) {
        events.add(new Event(from * 1_000_000, Event.Type.PAUSED, actor, "", 0, 0, false, 0, 0, 0, ""));
        events.add(new Event(to * 1_000_000, Event.Type.RESUMED, actor, "", 0, 0, false, 0, 0, 0, ""));
        return this;
    }

    Story probe(long from, long to, boolean granted) {
        events.add(new Event(to * 1_000_000, Event.Type.PROBED, "", "", 0, 0, granted, to - from, 0, 0, ""));
        return this;
    }

    Judgement judgeAt(long end) {
        return Judge.events(rig(Event.Type.END, end, 0).events);
    }

    final class Asking {
        private final String actor;
        private final long id;

        private Asking(String actor, long id) {
            this.actor = actor;
            this.id = id;
        }

        Asking granted(long at, long token) {
            return add(Event.Type.ACQUIRED, at, token, true, 0);
        }

        Asking grantedButDisowned(long at, long token) {
            return add(Event.Type.ACQUIRED, at, token, false, 0);
        }

        Asking checked(long at, boolean held) {
            return add(Event.Type.CHECKED, at, 0, held, 0);
        }

        Asking then(Event.Type type, long at) {
            return add(type, at, 0, false, 0);
        }

        void release(long called, long returned, boolean held) {
            add(Event.Type.RELEASING, called, 0, held, 0).then(Event.Type.RELEASED, returned);
        }

        private Asking add(Event.Type type, long at, long token, boolean held, long millis) {
            events.add(new Event(at * 1_000_000, type, actor, "L", id, token, held, millis, 0, 0, ""));
            return this;
        }
    }
}
