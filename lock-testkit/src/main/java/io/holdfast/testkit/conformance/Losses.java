package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LossCause;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What one handle's loss callback has been told. */
final class Losses {
    private final List<LossCause> causes = new CopyOnWriteArrayList<>();

    private Losses() {}

    static Losses of(LockHandle handle) {
        Losses losses = new Losses();
        handle.onLost(losses.causes::add);
        return losses;
    }

    List<LossCause> told() {
        return List.copyOf(causes);
    }

    void awaitOnly(LossCause cause) {
        until("the holder is told of its loss", () -> !causes.isEmpty());
        assertThat(causes).containsExactly(cause);
    }
}
