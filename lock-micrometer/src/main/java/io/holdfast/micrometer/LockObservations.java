package io.holdfast.micrometer;

import io.holdfast.LockHandle;
import io.holdfast.LockHolder;
import io.holdfast.LockLostException;
import io.holdfast.LockObserver;
import io.holdfast.LossCause;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Makes a Micrometer observation of each wait for a lock, {@code holdfast.wait}, and of each hold, {@code holdfast.hold}. Under Micrometer
 * Tracing they are spans. Both are children of the observation that was current when the lock was asked for. Thread-safe.
 *
 * <pre>{@code
 * LockClient.builder(backend).observer(LockObservations.of(registry)).build();
 * }</pre>
 */
public final class LockObservations implements LockObserver {
    private static final String OUTCOME = "outcome";

    private final ObservationRegistry registry;

    private LockObservations(ObservationRegistry registry) {
        this.registry = registry;
    }

    public static LockObservations of(ObservationRegistry registry) {
        return new LockObservations(Objects.requireNonNull(registry, "registry"));
    }

    @Override
    public @Nullable Wait waiting(String name) {
        return registry.isNoop() ? null : new ObservedWait(name);
    }

    /** A meter keeps the tags that an observation has at its start, so the outcome has a value from then on. */
    private Observation create(String what, String lock) {
        return Observation.createNotStarted("holdfast." + what, registry)
                .contextualName("lock " + what)
                .lowCardinalityKeyValue(OUTCOME, "pending")
                .highCardinalityKeyValue("lock.name", lock);
    }

    private static void stop(Observation observation, String outcome) {
        observation.lowCardinalityKeyValue(OUTCOME, outcome).stop();
    }

    private final class ObservedWait implements Wait {
        private final String name;
        private final Observation wait;
        private final Observation parentOfHold;

        ObservedWait(String name) {
            this.name = name;
            this.wait = create("wait", name).start();
            // Without a parent the hold follows its wait, so that the two are in one trace.
            this.parentOfHold = Objects.requireNonNullElse(registry.getCurrentObservation(), wait);
        }

        @Override
        public Hold acquired(LockHandle held) {
            stop(wait, "acquired");
            Observation observation = create("hold", name)
                    .parentObservation(parentOfHold)
                    .highCardinalityKeyValue("lock.token", Long.toString(held.token()))
                    .start();
            ObservedHold hold = new ObservedHold(observation, name, held.token());
            if (!observation.isNoop()) {
                held.onLost(hold::closed);
            }
            return hold;
        }

        @Override
        public void timedOut(@Nullable LockHolder holder) {
            if (holder != null) {
                wait.highCardinalityKeyValue("lock.holder", holder.toString());
            }
            stop(wait, "timeout");
        }

        @Override
        public void failed(Throwable failure) {
            stop(wait.error(failure), "failed");
        }

        @Override
        public void withdrawn() {
            stop(wait, "withdrawn");
        }
    }

    /** It ends at the close or the loss, whichever comes first. */
    private static final class ObservedHold implements Hold {
        private final Observation observation;
        private final String name;
        private final long token;
        private final AtomicBoolean ended = new AtomicBoolean();

        ObservedHold(Observation observation, String name, long token) {
            this.observation = observation;
            this.name = name;
            this.token = token;
        }

        /** The scope of a disabled observation would hide the caller's own from the work. */
        @Override
        public Scope openScope() {
            return observation.isNoop() ? () -> {} : observation.openScope()::close;
        }

        @Override
        public void closed(@Nullable LossCause loss) {
            if (!ended.compareAndSet(false, true)) {
                return;
            }
            if (loss != null) {
                observation.error(new LockLostException(name, token, loss));
            }
            stop(observation, loss == null ? "released" : "lost");
        }
    }
}
