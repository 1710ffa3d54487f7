package io.holdfast.internal.engine;

import io.holdfast.LockOptions;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one client. Callers who want a key exclusively, in the usual order, share one line. Any other call has a
 * line to itself, since it holds or waits in Redis beside the rest. A key that is not in use takes no room.
 */
final class Lines {
    private final Context context;
    private final ConcurrentHashMap<LockKey, Line> common = new ConcurrentHashMap<>();
    private final ConcurrentHashMap<Place, List<Line>> apart = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile boolean closed;

    Lines(Context context) {
        this.context = context;
    }

    Context context() {
        return context;
    }

    /** Puts a call into its line. A null owner asks for a hold that belongs to its handle. */
    Waiter enqueue(LockRequest request, LockOptions options, @Nullable Thread owner, Duration wait, CallMode mode) {
        while (true) {
            Line line = open(request, owner);
            Waiter waiter = new Waiter(line, request, options, owner, wait);
            if (line.compute(mode, () -> line.join(waiter))) {
                waiter.watchTime();
                return waiter;
            }
        }
    }

    /** The lines in which this thread may have a hold on the key. */
    List<Line> mayHold(Thread thread, LockKey key) {
        List<Line> own = apart.isEmpty() ? List.of() : apart.getOrDefault(new Place(key, thread), List.of());
        Line shared = common.get(key);
        return shared == null ? own : own.isEmpty() ? List.of(shared) : join(own, List.of(shared));
    }

    void drop(Line line) {
        if (line.place().whose() == null) {
            common.remove(line.key(), line);
        } else {
            apart.computeIfPresent(line.place(), (place, lines) -> {
                List<Line> rest = lines.stream().filter(other -> other != line).toList();
                return rest.isEmpty() ? null : rest;
            });
        }
        if (closed) {
            line.afterwards(this::signalIfDrained);
        }
    }

    int size() {
        return common.size() + apart.size();
    }

    /** Read from the lines themselves, so there is no second record to keep up or to go wrong. */
    Set<Acquisition> acquisitions() {
        Set<Acquisition> found = new HashSet<>();
        updateAll(line -> {
            Hold hold = line.validHold();
            Acquisition acquisition = hold == null ? null : hold.acquisition();
            if (acquisition != null) {
                found.add(acquisition);
            }
        });
        return found;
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

    private Line open(LockRequest request, @Nullable Thread owner) {
        if (request.isPassable()) {
            return common.computeIfAbsent(request.key(), key -> new Line(context, this, new Place(key, null)));
        }
        Line line = new Line(context, this, new Place(request.key(), owner == null ? new Object() : owner));
        apart.merge(line.place(), List.of(line), Lines::join);
        return line;
    }

    private static List<Line> join(List<Line> some, List<Line> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }

    private void updateAll(Consumer<Line> change) {
        Stream.concat(common.values().stream(), apart.values().stream().flatMap(List::stream))
                .forEach(line -> line.update(() -> change.accept(line)));
    }

    private void signalIfDrained() {
        if (common.isEmpty() && apart.isEmpty()) {
            drained.complete(null);
        }
    }

    /**
     * Where a line is kept.
     *
     * @param whose the thread of a line that is apart, or a unique object if it has none; null for the common line
     */
    record Place(LockKey key, @Nullable Object whose) {}
}
