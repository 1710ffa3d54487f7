package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import org.junit.jupiter.api.Test;

/** When the backend is told a holder's thread and trace. */
class DescribingTest {
    private final Rig rig = new Rig();

    @Test
    void shortHoldIsNeverDescribed() {
        LockHandle held = rig.hold(LockOptions.defaults());

        rig.clock.advance(900);
        held.closeAsync();
        rig.clock.advance(1000);

        assertThat(rig.ticket().descriptions).isEmpty();
        assertThat(rig.ticket().extendedTokens).isEmpty();
    }

    @Test
    void holdIsDescribedOnceWhenItHasLastedASecond() {
        LockHandle held = rig.hold(LockOptions.defaults());

        rig.clock.advance(1000);
        assertThat(rig.ticket().descriptions)
                .containsExactly(Thread.currentThread().getName());

        rig.clock.advance(15_000);
        assertThat(rig.ticket().descriptions).hasSize(1);
        held.ensureHeld();
    }
}
