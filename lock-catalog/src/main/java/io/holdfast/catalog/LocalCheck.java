package io.holdfast.catalog;

import io.holdfast.candidates.Hold;
import io.holdfast.catalog.AddedClient.AddedHold;

/** Tells a lock's own {@link Hold#believesHeld} from the default, whose yes is no claim to the lock. */
public final class LocalCheck {
    private LocalCheck() {}

    public static boolean isOfferedBy(Hold hold) {
        Hold own = hold instanceof AddedHold added ? added.hold() : hold;
        try {
            return own.getClass().getMethod("believesHeld").getDeclaringClass() != Hold.class;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
