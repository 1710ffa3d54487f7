package io.holdfast.bench.cli;

import io.holdfast.chaos.check.ChaosVerdict;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The values of {@code --fail-on}, which {@code chaos} and {@code diff} share. */
record FailOn(List<String> values) {
    static final String NAME = "--fail-on";
    static final FailOn NOTHING = new FailOn(List.of());

    /** Stands for every verdict that can fail a run. */
    static final String WORSE = "worse";

    private static final List<String> VERDICTS = Stream.of(
                    ChaosVerdict.BROKEN, ChaosVerdict.FENCED, ChaosVerdict.UNAVAILABLE, ChaosVerdict.UNKNOWN)
            .map(ChaosVerdict::id)
            .toList();

    /** {@code others} are what the command takes beside verdicts. */
    static FailOn parse(List<String> typed, String... others) {
        List<String> known = Stream.concat(VERDICTS.stream(), Stream.of(others)).toList();
        return new FailOn(new ChoiceOption<>(NAME, known, Function.identity()).select(typed, List.of()));
    }

    /** Whoever fails a build on a milder verdict would not have it pass on the worst. */
    Set<String> verdicts() {
        Set<String> verdicts = new HashSet<>(VERDICTS);
        if (!has(WORSE)) {
            verdicts.retainAll(values);
        }
        if (!verdicts.isEmpty()) {
            verdicts.add(ChaosVerdict.BROKEN.id());
        }
        return verdicts;
    }

    boolean has(String value) {
        return values.contains(value);
    }
}
