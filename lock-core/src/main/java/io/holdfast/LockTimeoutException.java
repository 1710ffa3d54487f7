package io.holdfast;

import io.holdfast.internal.util.Text;
import java.time.Duration;

/** Someone else held the lock until the wait ended. Redis itself was answering. */
public final class LockTimeoutException extends LockException {
    private static final long serialVersionUID = 1L;

    public LockTimeoutException(String name, Duration waited) {
        super(
                "Lock " + Text.quote(name) + " is held by someone else: gave up after " + waited.toMillis()
                        + " ms. LockClient.inspect shows the holder.",
                null);
    }
}
