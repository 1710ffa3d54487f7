package io.holdfast;

import io.holdfast.internal.util.Text;

/** The lock ended before its holder closed it, so someone else may have entered during the work. */
public final class LockLostException extends LockException {
    private static final long serialVersionUID = 1L;

    private final LossCause lossCause;

    public LockLostException(String name, long token, LossCause lossCause) {
        super("Lock " + Text.quote(name) + " (token " + token + ") was lost: " + explain(lossCause) + ".", null);
        this.lossCause = lossCause;
    }

    public LossCause lossCause() {
        return lossCause;
    }

    private static String explain(LossCause cause) {
        return switch (cause) {
            case LEASE_EXPIRED -> "its lease ran out; use a longer or a renewing lease, and look for pauses or outages";
            case REMOVED ->
                "Redis no longer has it; it was deleted or force-released, or lost and not written back in time";
            case OWNER_DIED -> "its thread ended without closing the handle";
            case MAX_HOLD_REACHED -> "it was held for longer than maxHold";
            case CLIENT_CLOSED -> "its client was closed";
            case HANDLE_DROPPED ->
                "its handle was dropped without being closed; keep and close it, or use withLockAsync";
            case FENCED -> "the database's fence has seen a later holder, so the transaction was not committed";
        };
    }
}
