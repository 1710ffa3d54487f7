package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Waits.until;

import io.holdfast.testkit.Trap;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The same trap before each master. It has sprung once a majority have, since a client need not wait for the rest. */
final class Tripwire {
    private final List<Trap> traps;

    Tripwire(List<Trap> traps) {
        this.traps = traps;
    }

    boolean isSprung() {
        return traps.stream().filter(Trap::isSprung).count() > traps.size() / 2;
    }

    void awaitSprung() {
        awaitSprungOr(() -> false);
    }

    void awaitSprungOr(BooleanSupplier passed) {
        until("the trap springs", () -> isSprung() || passed.getAsBoolean());
    }

    /** Delivers what was held, and disarms what has not sprung. */
    void open() {
        traps.forEach(Trap::release);
    }
}
