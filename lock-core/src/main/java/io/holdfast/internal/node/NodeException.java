package io.holdfast.internal.node;

import org.jspecify.annotations.Nullable;

/** Why a script call has no reply, sorted by whether the script can have run. Neither it nor its cause has a password. */
public final class NodeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What is known of the call. */
    public enum Kind {
        /** It never left this process, or a cluster kept turning it away. It did not run and never will. */
        NOT_SENT,
        /** The connection broke, or a slot migration stopped the script halfway. It may have run, or may yet. */
        CONNECTION_LOST,
        /** The deadline passed. It may have run, or may yet. */
        TIMED_OUT,
        /** The server answered it, or the login, with an error. The message starts with that error's text. */
        REFUSED
    }

    private final Kind kind;

    public NodeException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether the call can still reach the server. */
    public boolean leavesDoubt() {
        return kind == Kind.CONNECTION_LOST || kind == Kind.TIMED_OUT;
    }
}
