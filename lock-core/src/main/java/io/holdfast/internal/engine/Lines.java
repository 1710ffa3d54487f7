package io.holdfast.internal.engine;

import io.holdfast.spi.LockKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The lines of one client, by name. A name that is not in use takes no room. */
final class Lines {
    private final Context context;
    private final ConcurrentHashMap<String, Line> byName = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile boolean closed;

    Lines(Context context) {
        this.context = context;
    }

    Context context() {
        return context;
    }

    Line open(LockKey key) {
        return byName.computeIfAbsent(key.name(), name -> new Line(context, this, key));
    }

    @Nullable
    Line find(String name) {
        return byName.get(name);
    }

    void drop(Line line) {
        byName.remove(line.name(), line);
        if (closed) {
            line.afterwards(this::signalIfDrained);
        }
    }

    int size() {
        return byName.size();
    }

    boolean isClosed() {
        return closed;
    }

    void ensureOpen() {
        if (closed) {
            throw closedException();
        }
    }

    /** Refuses present and future waiters. The future completes when no line is left. */
    CompletableFuture<Void> close() {
        closed = true;
        updateAll(line -> line.refuseAll(closedException()));
        signalIfDrained();
        return drained;
    }

    void evictHolders() {
        updateAll(Line::evictHolder);
    }

    static IllegalStateException closedException() {
        return new IllegalStateException("The lock client is closed.");
    }

    private void updateAll(Consumer<Line> change) {
        byName.values().forEach(line -> line.update(() -> change.accept(line)));
    }

    private void signalIfDrained() {
        if (byName.isEmpty()) {
            drained.complete(null);
        }
    }
}
