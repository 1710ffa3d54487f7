package io.holdfast.internal.engine;

import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import java.time.Duration;
import java.util.List;

/** What {@link io.holdfast.LockClient.Builder} has collected. */
public record ClientSettings(
        String keyPrefix,
        LockOptions defaultOptions,
        List<LockListener> listeners,
        Duration closeGrace,
        boolean besideRedisson) {

    public ClientSettings {
        listeners = List.copyOf(listeners);
    }
}
