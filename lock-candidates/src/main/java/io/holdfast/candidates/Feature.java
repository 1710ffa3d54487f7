package io.holdfast.candidates;

import java.util.Set;
import java.util.stream.Collectors;

/** Something that a lock gives beyond exclusion, and that it may pay for in speed. */
public enum Feature {
    REENTRANT("R", "reentrant"),
    RENEWED("W", "kept alive by a watchdog or a session"),
    TOKEN("T", "fencing token"),
    LOSS_SIGNAL("L", "tells the holder of a loss"),
    REPLICA_ACKS("A", "waits for replicas to acknowledge"),
    FAIR("F", "strict order of arrival");

    private final String letter;
    private final String meaning;

    Feature(String letter, String meaning) {
        this.letter = letter;
        this.meaning = meaning;
    }

    /** The features' letters, in the order of this enum. */
    public static String tag(Set<Feature> features) {
        return features.stream().sorted().map(feature -> feature.letter).collect(Collectors.joining());
    }

    /** The letter and what it stands for. */
    public String legend() {
        return letter + " " + meaning;
    }
}
