package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Nanos.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BatchSizerTest {
    private final BatchSizer sizer = new BatchSizer(() -> 0, 2000 * MILLISECOND, Nanos.NEVER);

    @Test
    void twoBatchesOfNearlyOneSizeSayNothingOfDistance() {
        took(1, 5);
        took(32, 185);
        took(40, 205);

        assertThat(sizer.capacity()).isEqualTo(40 * 400 / 200);
    }

    @Test
    void aLargerBatchThatTakesHardlyLongerShowsDistance() {
        took(1, 5);
        took(32, 332);
        took(96, 396);

        assertThat(sizer.capacity()).isEqualTo(400);
    }

    private void took(int size, int millis) {
        sizer.record(size, -millis * MILLISECOND, true);
    }
}
