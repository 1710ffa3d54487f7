package io.holdfast.bench.operator.locks;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What Redlock's masters have of one holder. It has another owner id on each of them, and a master that granted after
 * the majority may keep a token of its own. So the copies go together by token, and the stragglers by process.
 */
final class Acquisition {
    private final Holder first;
    private final List<Holder> copies = new ArrayList<>();
    private final BitSet masters = new BitSet();

    private Acquisition(Holder first) {
        this.first = first;
    }

    /** One lock out of what each master has of it. */
    static HeldLock merge(List<HeldLock> copies, int majority) {
        List<Acquisition> whole = new ArrayList<>();
        for (Acquisition part : byToken(copies)) {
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

    /** The commonest first. Among equals the lowest, since the holder's token raises those below it and not those above. */
    private static List<Acquisition> byToken(List<HeldLock> copies) {
        Map<List<Object>, Acquisition> parts = new LinkedHashMap<>();
        for (int master = 0; master < copies.size(); master++) {
            for (Holder holder : copies.get(master).holders()) {
                List<Object> identity = holder.isForeign()
                        ? List.of(holder.owner())
                        : List.of(holder.token(), holder.process(), holder.mode());
                Acquisition part = parts.computeIfAbsent(identity, unseen -> new Acquisition(holder));
                part.copies.add(holder);
                part.masters.set(master);
            }
        }
        return parts.values().stream()
                .sorted(Comparator.comparingInt((Acquisition part) -> -part.masters.cardinality())
                        .thenComparingLong(part -> part.first.token()))
                .toList();
    }

    /** Two fields on one master are always two holders. */
    private boolean mayBelongTo(Acquisition other) {
        return !masters.intersects(other.masters)
                && !first.isForeign()
                && !other.first.isForeign()
                && first.mode() == other.first.mode()
                && first.process().equals(other.first.process());
    }

    private void absorb(Acquisition part) {
        copies.addAll(part.copies);
        masters.or(part.masters);
    }

    /** The lease ends when it no longer has a majority. */
    private Holder asHolder(int majority) {
        List<Long> left = copies.stream()
                .map(Holder::millisLeft)
                .sorted(Comparator.reverseOrder())
                .toList();
        return first.withLife(
                copies.stream().mapToLong(Holder::ageMillis).max().orElseThrow(),
                left.get(left.size() < majority ? 0 : majority - 1),
                masters.cardinality());
    }
}
