package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.Setting;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EffortTest {
    @ParameterizedTest
    @CsvSource({"HELD, 0, 3", "HELD, 100000, 10", "AWAITED, 1000, 10", "AWAITED, 1001, 30"})
    void aCellIsTimedForAWholeRoundOfItsBackgroundWork(Axis axis, int names, int seconds) {
        Cell cell = Cell.of("jedis", axis.move(Setting.plain("single", "many-names"), names));

        assertThat(Effort.FULL.suitedTo(cell).measurement()).hasSeconds(seconds);
    }
}
