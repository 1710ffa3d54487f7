package io.holdfast.spring;

import io.holdfast.HoldInfo;
import io.holdfast.LockClient;
import io.holdfast.LockInfo;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** Shows what this instance holds, or who holds one lock. It changes nothing. */
@WebEndpoint(id = "holdfast")
final class HoldfastEndpoint {
    private static final int MOST_HOLDS = 100;
    private static final int LONGEST_TEXT = 200;

    private final LockClient locks;

    HoldfastEndpoint(LockClient locks) {
        this.locks = locks;
    }

    /** Boot 3.5 takes a parameter for optional only by Spring's own annotation. */
    @ReadOperation
    WebEndpointResponse<Object> read(@org.springframework.lang.Nullable String name) {
        if (name == null) {
            List<HoldInfo> holds = locks.holds();
            return new WebEndpointResponse<>(new Holds(
                    holds.size(), holds.stream().limit(MOST_HOLDS).map(Hold::of).toList()));
        }
        try {
            Optional<LockInfo> lock = locks.inspect(name).or(() -> inspectAsPath(name));
            return new WebEndpointResponse<>(
                    new Lock(name, lock.isPresent(), lock.map(Holder::of).orElse(null)));
        } catch (IllegalArgumentException badName) {
            return new WebEndpointResponse<>(Problem.of(badName), WebEndpointResponse.STATUS_BAD_REQUEST);
        } catch (LockUnavailableException outage) {
            return new WebEndpointResponse<>(Problem.of(outage), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        }
    }

    /** A path is shown with slashes, which a plain name may have too. */
    private Optional<LockInfo> inspectAsPath(String name) {
        String[] segments = name.split("/", -1);
        try {
            return segments.length == 1 ? Optional.empty() : locks.inspect(LockPath.of(segments));
        } catch (IllegalArgumentException noPath) {
            return Optional.empty();
        }
    }

    private static String cut(String text) {
        return text.codePoints()
                .limit(LONGEST_TEXT)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    record Holds(int count, List<Hold> oldest) {}

    record Hold(
            String name,
            long token,
            long ageMillis,
            String thread,
            @Nullable String traceId) {
        static Hold of(HoldInfo hold) {
            return new Hold(
                    hold.name(),
                    hold.token(),
                    hold.age().toMillis(),
                    cut(hold.thread().getName()),
                    hold.traceId().orElse(null));
        }
    }

    record Lock(String name, boolean held, @Nullable Holder holder) {}

    record Holder(
            String process,
            @Nullable String thread,
            @Nullable String traceId,
            long token,
            String mode,
            long ageMillis,
            @Nullable Long remainingMillis,
            int holders,
            @Nullable Integer permits,
            int waiters) {
        static Holder of(LockInfo lock) {
            boolean expires = !lock.remaining().equals(ChronoUnit.FOREVER.getDuration());
            return new Holder(
                    cut(lock.holder()),
                    lock.thread().map(HoldfastEndpoint::cut).orElse(null),
                    lock.traceId().map(HoldfastEndpoint::cut).orElse(null),
                    lock.token(),
                    lock.mode().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                    lock.age().toMillis(),
                    expires ? lock.remaining().toMillis() : null,
                    lock.holders(),
                    lock.permits() == 0 ? null : lock.permits(),
                    lock.waiters());
        }
    }

    record Problem(String error) {
        static Problem of(RuntimeException failure) {
            return new Problem(Objects.toString(failure.getMessage()));
        }
    }
}
