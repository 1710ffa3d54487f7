package io.holdfast;

import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Someone else held the lock until the wait ended. Redis itself was answering. */
public final class LockTimeoutException extends LockException {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final Duration waited;
    private final String busyName;
    private final @Nullable LockHolder holder;

    /** A timeout whose holder is unknown. */
    public LockTimeoutException(String name, Duration waited) {
        this(name, waited, name, null);
    }

    public LockTimeoutException(String name, Duration waited, String busyName, @Nullable LockHolder holder) {
        super(
                "Lock " + Text.quote(name) + " is held by someone else: gave up after " + waited.toMillis() + " ms. "
                        + describe(busyName.equals(name) ? "" : " of " + Text.quote(busyName), holder),
                null);
        this.name = name;
        this.waited = waited;
        this.busyName = busyName;
        this.holder = holder;
    }

    /** The {@linkplain DistributedLock#name() name} of the lock that was asked for. */
    public String name() {
        return name;
    }

    /** The wait that the call was given. */
    public Duration waited() {
        return waited;
    }

    /** The part that was busy: a path or one of its ancestors, or one of several names. For any other lock, its {@link #name()}. */
    public String busyName() {
        return busyName;
    }

    /**
     * Who held {@link #busyName()}, by news that is two seconds old at most. Of several holders it is one. Empty if the lock was
     * changing hands, if the client has no such recent news, or if the backend does not say.
     */
    public Optional<LockHolder> holder() {
        return Optional.ofNullable(holder);
    }

    private static String describe(String ofPart, @Nullable LockHolder holder) {
        return holder == null
                ? "LockClient.inspect shows the holder" + ofPart + "."
                : "The holder" + ofPart + " is " + holder + ".";
    }
}
