package io.holdfast.shedlock;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import net.javacrumbs.shedlock.core.SimpleLock;

/** The locks of two providers for one task. */
final class LockPair implements SimpleLock {
    private volatile SimpleLock first;
    private volatile SimpleLock second;

    private LockPair(SimpleLock first, SimpleLock second) {
        this.first = first;
        this.second = second;
    }

    /** Adds the second lock, or gives back the first if that is refused or fails. */
    static Optional<SimpleLock> complete(SimpleLock first, Supplier<Optional<SimpleLock>> second) {
        Optional<SimpleLock> both = Optional.empty();
        try {
            both = second.get().map(taken -> new LockPair(first, taken));
            return both;
        } finally {
            if (both.isEmpty()) {
                first.unlock();
            }
        }
    }

    @Override
    public void unlock() {
        try {
            second.unlock();
        } finally {
            first.unlock();
        }
    }

    /** An extension replaces a lock, so the pair takes on each new one at once. The task then unlocks the right ones if the other fails. */
    @Override
    public Optional<SimpleLock> extend(Duration atMost, Duration atLeast) {
        return first.extend(atMost, atLeast)
                .flatMap(longer -> {
                    first = longer;
                    return second.extend(atMost, atLeast);
                })
                .map(longer -> {
                    second = longer;
                    return this;
                });
    }
}
