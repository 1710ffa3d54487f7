package io.holdfast.internal.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server answered to one command.
 *
 * @param error the server's error text, or null
 * @param values the strings and {@link Long}s of the reply in order, with nesting and nulls left out
 */
public record Reply(@Nullable String error, List<Object> values) {

    public static Reply of(List<Object> values) {
        return new Reply(null, values);
    }

    public static Reply refusal(String error) {
        return new Reply(error, List.of());
    }

    boolean failedWith(String prefix) {
        return error != null && error.startsWith(prefix);
    }

    @Nullable
    Object first() {
        return values.isEmpty() ? null : values.get(0);
    }
}
