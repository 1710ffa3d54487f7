package io.holdfast.internal.protocol;

import java.util.Optional;

/**
 * Whether a Redlock master may vote under one key prefix.
 *
 * @param young whether it has run for too short a time to vote without a certificate
 * @param certificate the run ids of the set's founding, if this run is among them
 */
public record Standing(String runId, boolean young, Optional<String> certificate) {

    static Standing parse(String text) {
        String[] words = text.split(" ", -1);
        return new Standing(
                words[0], !words[1].equals("0"), Optional.of(words[2]).filter(word -> !word.equals(Probe.UNKNOWN)));
    }

    public boolean mayVote() {
        return !young || certificate.isPresent();
    }
}
