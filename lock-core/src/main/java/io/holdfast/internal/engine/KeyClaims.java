package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.function.UnaryOperator;

/**
 * What a lock of any kind stands for: keys, each in a mode. Every client takes them in the same order (names sorted,
 * ancestors first), so no two can wait for each other.
 */
record KeyClaims(String name, List<Part> parts, int permits) {

    private KeyClaims(String name, List<Part> parts) {
        this(name, parts, 1);
    }

    static KeyClaims ofPermit(LockKey key, int permits) {
        return new KeyClaims(key.name(), List.of(new Part(key, LockMode.PERMIT)), permits);
    }

    static KeyClaims of(LockKey key, LockMode mode) {
        Part leaf = new Part(key, mode);
        if (key.isRoot()) {
            return new KeyClaims(key.name(), List.of(leaf));
        }
        List<String> segments = key.path().segments();
        List<Part> parts = new ArrayList<>(segments.size());
        for (int depth = 1; depth < segments.size(); depth++) {
            LockPath ancestor = LockPath.of(segments.subList(0, depth).toArray(String[]::new));
            parts.add(new Part(new LockKey(key.prefix(), ancestor), Modes.intentionOf(mode)));
        }
        parts.add(leaf);
        return new KeyClaims(key.name(), parts);
    }

    static KeyClaims ofAll(String prefix, SortedSet<String> names) {
        return new KeyClaims(
                names.size() == 1 ? names.first() : names.first() + " +" + (names.size() - 1),
                names.stream()
                        .map(each -> new Part(new LockKey(prefix, each), LockMode.EXCLUSIVE))
                        .toList());
    }

    Part last() {
        return parts.get(parts.size() - 1);
    }

    boolean isPermit() {
        return last().mode() == LockMode.PERMIT;
    }

    /** Siblings do not overlap: they share only intentions on their ancestors. */
    boolean overlaps(KeyClaims other) {
        return parts.stream()
                .anyMatch(own -> other.parts.stream()
                        .anyMatch(theirs -> own.key().equals(theirs.key())
                                && !(Modes.isIntention(own.mode()) && Modes.isIntention(theirs.mode()))));
    }

    /** Whether the parts are a path and its ancestors. */
    boolean isNested() {
        return !last().key().isRoot();
    }

    /** One for each part. Several are renewed whatever the lease, since the first may have to wait long for the last. */
    List<LockRequest> requests(LockOptions options, UnaryOperator<LockRequest> adapt) {
        boolean several = parts.size() > 1;
        Lease first = MinHold.firstLease(options);
        Lease lease = several ? Lease.renewing(first.duration()) : first;
        List<LockRequest> requests = new ArrayList<>(parts.size());
        for (Part part : parts) {
            LockRequest request = LockRequest.exclusive(part.key(), lease)
                    .withMode(part.mode())
                    .withPermits(permits)
                    .withPrecedence(options.isFair() ? Precedence.FAIR : Precedence.USUAL);
            requests.add(adapt.apply(several ? request.asPart() : request));
        }
        return requests;
    }

    record Part(LockKey key, LockMode mode) {}
}
