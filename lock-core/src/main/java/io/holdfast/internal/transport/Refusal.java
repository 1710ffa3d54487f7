package io.holdfast.internal.transport;

import java.io.IOException;

/** An error that the server sent, as opposed to a fault of the connection. */
public final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    public Refusal(String serverError) {
        super(Failures.withoutArguments(serverError));
    }
}
