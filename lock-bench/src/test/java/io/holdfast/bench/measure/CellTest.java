package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import org.junit.jupiter.api.Test;

class CellTest {

    @Test
    void aWorkloadThatNeedsWhatALockDoesNotClaimIsNotRun() {
        Setting alone = Setting.plain("single", "alone");
        Setting holding = alone.with(new Variation(0, 0, 0, 10, 0, 0));

        assertThat(Cell.of("shedlock", alone).lack()).isEmpty();
        assertThat(Cell.of("shedlock", Setting.plain("single", "reentry")).lack())
                .isPresent();
        assertThat(Cell.of("shedlock", holding).lack().orElseThrow()).contains("does not renew");
        assertThat(Cell.of("spring", holding).lack()).isEmpty();
    }
}
