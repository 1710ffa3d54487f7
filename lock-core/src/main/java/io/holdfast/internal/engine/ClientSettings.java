package io.holdfast.internal.engine;

import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What {@link io.holdfast.LockClient.Builder} has collected.
 *
 * @param adaptRequest adds to each request what only the backend needs to know
 */
public record ClientSettings(
        String keyPrefix,
        LockOptions defaultOptions,
        List<LockListener> listeners,
        Duration closeGrace,
        UnaryOperator<LockRequest> adaptRequest,
        Tracing tracing) {

    public ClientSettings {
        listeners = List.copyOf(listeners);
    }
}
