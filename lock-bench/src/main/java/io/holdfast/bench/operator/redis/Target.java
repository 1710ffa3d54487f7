package io.holdfast.bench.operator.redis;

import io.holdfast.Topology;
import io.holdfast.bench.operator.Raw;
import io.holdfast.internal.node.Slots;
import java.time.Duration;
import java.util.Locale;

/** The deployment that a command is pointed at. */
public record Target(Topology topology, String prefix) {

    /** For connecting, and for each exchange. */
    public Duration timeout() {
        return topology.options().commandTimeout();
    }

    public boolean is(Topology.Kind kind) {
        return topology.kind() == kind;
    }

    public String kindName() {
        return topology.kind().name().toLowerCase(Locale.ROOT);
    }

    /** The pattern, for SCAN or an ACL, of all that starts with the prefix. */
    public String glob() {
        return prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    }

    /** A helper key of the stored format. The rest is in the form of {@link Raw#bytes()}. */
    public Raw helperKey(int slot, String rest) {
        return new Raw(
                Raw.ofText(prefix).bytes() + "\377{" + Raw.of(Slots.tag(slot)).bytes() + "}" + rest);
    }
}
