package io.holdfast.cli.locks;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Merges the copies that Redlock's masters have of one holder. It has a different owner id on each, and a master that
 * granted after the majority may have a different token. So copies are grouped by token first, and the remaining ones
 * by process.
 */
final class RedlockHolder {
    private final Holder first;
    private final List<Holder> copies = new ArrayList<>();
    private final BitSet masters = new BitSet();

    private RedlockHolder(Holder first) {
        this.first = first;
    }

    /** One lock out of what each master has of it. */
    static HeldLock merge(List<HeldLock> copies, int majority) {
        List<RedlockHolder> whole = new ArrayList<>();
        for (RedlockHolder part : byToken(copies)) {
            whole.stream()
                    .filter(part::mayBelongTo)
                    .min(Comparator.comparingLong(other -> Math.abs(other.first.token() - part.first.token())))
                    .ifPresentOrElse(nearest -> nearest.absorb(part), () -> whole.add(part));
        }
        return new HeldLock(
                copies.get(0).name(),
                whole.stream().map(each -> each.asHolder(majority)).toList(),
                copies.stream().mapToLong(HeldLock::waiters).max().orElseThrow(),
                copies.stream().anyMatch(HeldLock::cut),
                copies.size());
    }

    /**
     * Groups the copies by token, the largest group first. Among equals the lowest token comes first, since a holder
     * raises lower tokens to its own and leaves higher ones.
     */
    private static List<RedlockHolder> byToken(List<HeldLock> copies) {
        Map<List<Object>, RedlockHolder> parts = new LinkedHashMap<>();
        for (int master = 0; master < copies.size(); master++) {
            for (Holder holder : copies.get(master).holders()) {
                List<Object> identity = holder.isForeign()
                        ? List.of(holder.owner())
                        : List.of(holder.token(), holder.process(), holder.mode());
                RedlockHolder part = parts.computeIfAbsent(identity, unseen -> new RedlockHolder(holder));
                part.copies.add(holder);
                part.masters.set(master);
            }
        }
        return parts.values().stream()
                .sorted(Comparator.comparingInt((RedlockHolder part) -> -part.masters.cardinality())
                        .thenComparingLong(part -> part.first.token()))
                .toList();
    }

    /** Two fields on one master are always two holders. */
    private boolean mayBelongTo(RedlockHolder other) {
        return !masters.intersects(other.masters)
                && !first.isForeign()
                && !other.first.isForeign()
                && first.mode() == other.first.mode()
                && first.process().equals(other.first.process());
    }

    private void absorb(RedlockHolder part) {
        copies.addAll(part.copies);
        masters.or(part.masters);
    }

    /** The lease ends when it no longer has a majority. */
    private Holder asHolder(int majority) {
        List<Long> left = copies.stream()
                .map(Holder::millisLeft)
                .sorted(Comparator.reverseOrder())
                .toList();
        Holder described = copies.stream()
                .filter(copy -> copy.token() == first.token() && copy.thread() != null)
                .findFirst()
                .orElse(first);
        return described.withLife(
                copies.stream().mapToLong(Holder::ageMillis).max().orElseThrow(),
                left.get(left.size() < majority ? 0 : majority - 1),
                masters.cardinality());
    }
}
