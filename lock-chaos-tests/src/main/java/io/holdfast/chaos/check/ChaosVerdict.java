package io.holdfast.chaos.check;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a history shows, worst first. */
public enum ChaosVerdict {
    BROKEN("broken", "two holders, a lost update, a stranger's release or a lock that stays taken"),
    FENCED("fenced", "a holder that was paused or already told wrote late, and its token was refused"),
    UNAVAILABLE("unavailable", "no harm was done, but a lock that nobody held was not granted in time"),
    UNKNOWN("unknown", "nothing succeeded, or the run did not reach its end"),
    SAFE("safe", "the checkers found nothing"),
    NOT_APPLICABLE(
            "not-applicable",
            "the topology or the fault has no counterpart for this lock, it does not claim what the fault uses, or the fault did not reach its store");

    private final String id;
    private final String meaning;

    ChaosVerdict(String id, String meaning) {
        this.id = id;
        this.meaning = meaning;
    }

    /** The stored form, short enough for a table. */
    @JsonValue
    public String id() {
        return id;
    }

    /** One line for a legend. */
    public String meaning() {
        return meaning;
    }
}
