package io.holdfast.chaos.check;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a lock is judged by. */
public enum Criterion {
    MUTUAL_EXCLUSION("mutual-exclusion", "mutual exclusion"),
    NO_DEADLOCK("no-deadlock", "no deadlock"),
    OWN_RELEASE("own-release", "nobody else's lock released"),
    AVAILABILITY("availability", "availability");

    private final String id;
    private final String label;

    Criterion(String id, String label) {
        this.id = id;
        this.label = label;
    }

    /** The stored form. */
    @JsonValue
    public String id() {
        return id;
    }

    public String label() {
        return label;
    }
}
