package io.holdfast.internal.util;

import io.holdfast.LockMode;
import io.holdfast.LossCause;
import io.holdfast.spi.LockKey;
import java.util.List;

/** One of the keys that a handle holds, as a fence needs to know it. */
public interface HeldKey {
    LockKey key();

    LockMode mode();

    /** It stays the same for as long as the key is held, even if a re-entry that adds other keys draws a larger one. */
    long token();

    /** Makes the key a lost one, for every handle that holds it. */
    void lose(LossCause cause);

    /** A handle that a client has given out. */
    interface Handle {
        List<HeldKey> keys();
    }
}
