package io.holdfast.chaos.actor;

/**
 * One thing for an actor to do.
 *
 * @param waitMillis for {@link Verb#TRY_ACQUIRE}
 */
record Step(Verb verb, long waitMillis) {

    enum Verb {
        CONNECT,
        ACQUIRE,
        TRY_ACQUIRE,
        READ,
        WRITE,
        WRITE_IF_HELD,
        RELEASE
    }

    static Step of(Verb verb) {
        return new Step(verb, 0);
    }
}
