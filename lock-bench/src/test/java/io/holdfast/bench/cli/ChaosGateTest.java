package io.holdfast.bench.cli;

import static io.holdfast.bench.report.MadeUp.fault;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.ChaosRow;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChaosGateTest {
    private static final ChaosRow CONTROL = fault("no-lock", "race", "single", "broken");

    @Test
    void aLockWithNothingButUnknownCellsFailsTheRun() {
        ChaosRow unknown = mine("race", "unknown");

        assertThat(failures(
                        List.of(),
                        unknown,
                        mine("flush", "not-applicable"),
                        fault("v4", "race", "single", "safe"),
                        CONTROL))
                .singleElement()
                .asString()
                .contains("Every cell of mine is unknown");
        assertThat(failures(List.of(), unknown, mine("flush", "broken"), CONTROL))
                .isEmpty();
    }

    @Test
    void failOnTakesTheNamedVerdictsAndBrokenButNeverTheControl() {
        ChaosRow[] cells = {
            mine("race", "broken"), mine("holder-pause", "fenced"), mine("flush", "unavailable"), CONTROL
        };

        assertThat(failures(List.of("unavailable"), cells))
                .containsExactly("Failed by --fail-on: mine is broken under race, mine is unavailable under flush.");
        assertThat(failures(List.of("broken"), mine("race", "safe"), CONTROL)).isEmpty();
        assertThat(failures(List.of("broken"), mine("flush", "not-applicable"), CONTROL))
                .containsExactly("--fail-on had no cell to judge.");
    }

    private static List<String> failures(List<String> failOn, ChaosRow... cells) {
        return ChaosGate.failures(List.of(cells), FailOn.parse(failOn));
    }

    private static ChaosRow mine(String scenario, String verdict) {
        return fault("mine", scenario, "single", verdict);
    }
}
