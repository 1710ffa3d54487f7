package io.holdfast.chaos.scenario;

/** Ends a scenario whose fault cannot reach the lock's store. The message says what was observed. */
final class FaultMissed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    FaultMissed(String observation) {
        super(observation);
    }
}
