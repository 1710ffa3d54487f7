package io.holdfast.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.LockHandle;
import io.holdfast.internal.util.HeldKey;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.LockKey;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * One key of a holder, and the id of that key's row.
 *
 * @param id a hash, since a name may be longer than an index allows, and a collation may take two names for the same
 */
record Claim(LockHandle held, HeldKey key, String id) {
    /** UTF-8 never contains it, so no two paths give the same bytes. */
    private static final byte SEPARATOR = (byte) 0xFF;

    static List<Claim> allOf(LockHandle held) {
        if (!(held instanceof HeldKey.Handle handle)) {
            throw refusal(held, "its handle does not come from a LockClient.");
        }
        if (!handle.keys().stream().allMatch(key -> FenceRow.MODES.contains(key.mode()))) {
            throw refusal(held, "a semaphore's holders work side by side, so a later one does not make another stale.");
        }
        return handle.keys().stream()
                .map(key -> new Claim(held, key, idOf(key.key())))
                .toList();
    }

    private static IllegalArgumentException refusal(LockHandle held, String reason) {
        return new IllegalArgumentException("Lock " + Text.quote(held.name()) + " cannot be fenced: " + reason);
    }

    private static String idOf(LockKey key) {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("Every JDK has SHA-256.", impossible);
        }
        digest.update(key.rootText().getBytes(UTF_8));
        key.path().segments().stream().skip(1).forEach(segment -> {
            digest.update(SEPARATOR);
            digest.update(segment.getBytes(UTF_8));
        });
        return HexFormat.of().formatHex(digest.digest());
    }
}
