package io.holdfast.bench.results;

import java.util.Locale;

/** A part of a {@link Variation} along which cells make a scaling curve. */
public enum Axis {
    THREADS,
    CLIENTS,
    HELD,
    AWAITED;

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Zero if the variation leaves this part alone. */
    public int valueIn(Variation variation) {
        return switch (this) {
            case THREADS -> variation.threads();
            case CLIENTS -> variation.clients();
            case HELD -> variation.held();
            case AWAITED -> variation.awaited();
        };
    }

    /** The setting moved to this point of the axis. */
    public Setting move(Setting setting, int value) {
        Variation from = setting.variationOrNone();
        return setting.with(new Variation(
                this == THREADS ? value : from.threads(),
                this == CLIENTS ? value : from.clients(),
                from.workMicros(),
                this == HELD ? value : from.held(),
                this == AWAITED ? value : from.awaited(),
                from.frozen(),
                from.orders(),
                from.timeoutMicros()));
    }
}
