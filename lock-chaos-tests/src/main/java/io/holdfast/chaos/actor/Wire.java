package io.holdfast.chaos.actor;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.chaos.history.Event;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The JSON lines between a parent and its child JVM. */
final class Wire {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** To the child. */
    record Order(long id, Role role, Step step) {}

    /** From the child: an event, or else the outcome of an order, or how the lock kept it from being carried out. */
    record Report(
            @Nullable Event event,
            long order,
            Outcome outcome,
            @Nullable String failure) {}

    private Wire() {}

    static String encode(Object message) {
        try {
            return JSON.writeValueAsString(message);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T decode(String line, Class<T> type) {
        try {
            return JSON.readValue(line, type);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
