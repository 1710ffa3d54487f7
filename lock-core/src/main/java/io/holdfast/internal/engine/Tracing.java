package io.holdfast.internal.engine;

import io.holdfast.LockObserver;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The user's tracing code. An exception from it is logged, and fails no call. */
public record Tracing(
        Supplier<@Nullable String> traceIds, @Nullable LockObserver observer) {
    public static final Tracing DEFAULT = new Tracing(Tracing::traceIdInMdc, null);

    private static final Logger LOG = LoggerFactory.getLogger(Tracing.class);

    @Nullable
    String traceId() {
        return get(traceIds);
    }

    LockObserver.@Nullable Wait waiting(String name) {
        return observer == null ? null : get(() -> observer.waiting(name));
    }

    static <T> @Nullable T get(Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (RuntimeException failure) {
            LOG.warn("The tracing of a lock failed.", failure);
            return null;
        }
    }

    static void run(Runnable step) {
        get(() -> {
            step.run();
            return step;
        });
    }

    private static @Nullable String traceIdInMdc() {
        String id = MDC.get("traceId");
        return id != null ? id : MDC.get("trace_id");
    }
}
