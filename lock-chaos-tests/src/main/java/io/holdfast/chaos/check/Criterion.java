package io.holdfast.chaos.check;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a lock is judged by. */
public enum Criterion {
    MUTUAL_EXCLUSION("mutual-exclusion"),
    NO_DEADLOCK("no-deadlock"),
    OWN_RELEASE("own-release"),
    AVAILABILITY("availability");

    private final String id;

    Criterion(String id) {
        this.id = id;
    }

    /** The stored form. */
    @JsonValue
    public String id() {
        return id;
    }
}
