package io.holdfast.internal.engine;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds that a thread has lost but not yet closed, so that its re-entry fails rather than starts afresh. They are kept
 * weakly, since a program that drops its handles must not fill the heap. The latest are also kept strongly, so that
 * such a program fails every time, and not as the garbage collector pleases.
 */
final class LostHolds {
    private static final int KEPT_STRONGLY = 1024;

    private final Deque<Hold> latest = new ArrayDeque<>();
    private final ConcurrentHashMap<Key, Entry> holds = new ConcurrentHashMap<>();
    private final ReferenceQueue<Hold> dropped = new ReferenceQueue<>();

    void remember(Thread owner, String name, Hold hold) {
        purge();
        synchronized (latest) {
            if (latest.size() == KEPT_STRONGLY) {
                latest.removeFirst();
            }
            latest.addLast(hold);
        }
        Key key = new Key(owner, name);
        holds.put(key, new Entry(key, hold, dropped));
    }

    void forget(Thread owner, String name) {
        holds.remove(new Key(owner, name));
    }

    @Nullable
    Hold find(Thread owner, String name) {
        if (holds.isEmpty()) {
            return null;
        }
        purge();
        Entry entry = holds.get(new Key(owner, name));
        return entry == null ? null : entry.get();
    }

    private void purge() {
        for (Reference<?> next = dropped.poll(); next instanceof Entry entry; next = dropped.poll()) {
            holds.remove(entry.key, entry);
        }
    }

    private record Key(Thread owner, String name) {}

    private static final class Entry extends WeakReference<Hold> {
        private final Key key;

        Entry(Key key, Hold hold, ReferenceQueue<Hold> dropped) {
            super(hold, dropped);
            this.key = key;
        }
    }
}
