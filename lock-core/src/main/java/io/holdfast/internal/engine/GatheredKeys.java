package io.holdfast.internal.engine;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a {@link MultiKeyAcquire} has so far, each by its index among the wanted ones, and which keys go under a provisional lease.
 * Every method is synchronized, and takes no other monitor.
 */
final class GatheredKeys {
    static final IntPredicate ALL = key -> true;

    private final @Nullable KeyGrant[] grants;

    /**
     * The names that the call was refused last, oldest first, and no more than any client can renew. They stay under a provisional lease, so
     * that it can keep them while it waits for a later one. If it gave them up, it could get each of two busy names in turn for ever.
     */
    private final Set<Integer> contended = new LinkedHashSet<>();

    private boolean fullLease;

    GatheredKeys(int count, boolean fullLease) {
        this.grants = new KeyGrant[count];
        this.fullLease = fullLease;
    }

    /**
     * Names are tried under their full lease at first, and again once they are too many to be renewed as often as a provisional lease
     * needs. The call releases them before it waits.
     */
    synchronized boolean areTriedUnderFullLease() {
        return fullLease;
    }

    synchronized void goOnUnderFullLease() {
        fullLease = true;
    }

    /**
     * Notes that the call will wait for this key: alone, or after it has taken the earlier ones under a provisional lease.
     *
     * @return the grants that it may not keep meanwhile: the given ones, and any that goes back to its full lease
     */
    synchronized List<KeyGrant> willAwait(int key, boolean alone, IntPredicate notKept) {
        List<KeyGrant> released = new ArrayList<>(take(notKept));
        contended.remove(key);
        contended.add(key);
        if (contended.size() > BatchSizer.LEAST) {
            contended.remove(contended.iterator().next());
        }
        fullLease = fullLease && alone;
        released.addAll(take(this::hasFullLease));
        return released;
    }

    synchronized boolean hasFullLease(int key) {
        return fullLease && !contended.contains(key);
    }

    synchronized void put(int key, @Nullable KeyGrant grant) {
        grants[key] = grant;
    }

    /** The keys that it lacks from this one on, at most so many. */
    synchronized int[] lacking(int from, int most) {
        return IntStream.range(from, grants.length)
                .filter(key -> grants[key] == null)
                .limit(most)
                .toArray();
    }

    synchronized List<KeyGrant> held(IntPredicate which) {
        return IntStream.range(0, grants.length)
                .filter(which)
                .mapToObj(key -> grants[key])
                .filter(Objects::nonNull)
                .toList();
    }

    /** Removes them, so that only one thread gets each to release. */
    synchronized List<KeyGrant> take(IntPredicate which) {
        List<KeyGrant> taken = held(which);
        IntStream.range(0, grants.length).filter(which).forEach(key -> grants[key] = null);
        return taken;
    }
}
