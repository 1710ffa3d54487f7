package io.holdfast.internal.engine;

import io.holdfast.LockClient;
import io.holdfast.spi.LockBackend;

/** The client behind the API. */
public final class Engine {
    private Engine() {}

    public static LockClient start(LockBackend backend, ClientSettings settings) {
        throw new UnsupportedOperationException();
    }
}
