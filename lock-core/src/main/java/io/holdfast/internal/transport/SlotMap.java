package io.holdfast.internal.transport;

import io.holdfast.internal.node.Slots;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Which master serves each slot, as one node of the cluster saw it and as redirects have corrected it since. */
final class SlotMap {
    private final AtomicReferenceArray<@Nullable Address> owners;
    private final List<Address> masters;
    private final List<Address> replicas;
    private final Address anyMaster;

    private SlotMap(
            AtomicReferenceArray<@Nullable Address> owners,
            List<Address> masters,
            List<Address> replicas,
            Address source) {
        this.owners = owners;
        this.masters = masters;
        this.replicas = replicas;
        this.anyMaster = masters.contains(source) ? source : masters.get(0);
    }

    /**
     * Reads the flattened reply to CLUSTER SLOTS. Each range is its first and last slot and then its nodes, the master
     * first. A node is a host, a port, an id and perhaps more words, so only a range starts with two numbers in a row.
     * A cluster that hides its hosts leaves them all out.
     *
     * @throws io.holdfast.internal.node.NodeException if the reply names no master or makes no sense
     */
    static SlotMap parse(List<Object> values, Address source) {
        if (values.isEmpty()) {
            throw Failures.notSent(source + " knows no master: the cluster's slots are not assigned");
        }
        try {
            return read(values, source);
        } catch (ClassCastException | IndexOutOfBoundsException garbled) {
            throw Failures.unreachable(source.toString(), garbled);
        }
    }

    /** For a slot that nobody serves, a master that will say so or know better. */
    Address owner(int slot) {
        Address owner = owners.get(slot);
        return owner == null ? anyMaster : owner;
    }

    /** If possible the one that gave this map, since that was alive. */
    Address anyMaster() {
        return anyMaster;
    }

    void moved(int slot, Address owner) {
        owners.set(slot, owner);
    }

    /** Never empty. */
    List<Address> masters() {
        return masters;
    }

    List<Address> replicas() {
        return replicas;
    }

    private static SlotMap read(List<Object> values, Address source) {
        AtomicReferenceArray<@Nullable Address> owners = new AtomicReferenceArray<>(Slots.COUNT);
        Map<Address, Address> masters = new HashMap<>();
        Set<Address> replicas = new LinkedHashSet<>();
        boolean hasHosts = values.get(2) instanceof String;
        int at = 0;
        while (at < values.size()) {
            int first = number(values, at);
            int last = number(values, at + 1);
            at += hasHosts ? 3 : 2;
            Address master = masters.computeIfAbsent(node(values, at, hasHosts, source), same -> same);
            for (int slot = first; slot <= last; slot++) {
                owners.set(slot, master);
            }
            for (at++; at < values.size() && !startsRange(values, at); at++) {
                if (values.get(at) instanceof Long) {
                    replicas.add(node(values, at, hasHosts, source));
                }
            }
        }
        return new SlotMap(owners, List.copyOf(masters.keySet()), List.copyOf(replicas), source);
    }

    private static boolean startsRange(List<Object> values, int at) {
        return values.get(at) instanceof Long && values.get(at + 1) instanceof Long;
    }

    private static Address node(List<Object> values, int portAt, boolean hasHosts, Address source) {
        return new Address(hasHosts ? (String) values.get(portAt - 1) : "", number(values, portAt)).namedBy(source);
    }

    private static int number(List<Object> values, int at) {
        return ((Long) values.get(at)).intValue();
    }
}
