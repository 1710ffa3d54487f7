package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import java.time.Duration;

/** A holder with a fixed lease, and what Redis showed when it began, so that any meddling shows. */
final class Successor {
    /** Well short of {@link Terms#LONG}, so that a stranger's extension would raise it. */
    private static final Duration LEASE = Duration.ofSeconds(40);

    private final Stage stage;
    private final LockClient client;
    private final LockHandle handle;
    private final String holder;

    private Successor(Stage stage, LockClient client, LockHandle handle) {
        this.stage = stage;
        this.client = client;
        this.handle = handle;
        this.holder = stage.redis().holdingClient(NAME);
    }

    static Successor take(Stage stage, LockClient client) throws InterruptedException {
        LockHandle handle = client.lock(NAME, fixed(LEASE).withReentrant(false)).acquire(SOON);
        until("the whole lease is granted", () -> handle.remaining().compareTo(SOON) > 0);
        return new Successor(stage, client, handle);
    }

    void assertUntouched() {
        assertThat(stage.redis().holdingClient(NAME)).isEqualTo(holder);
        Duration onServer = stage.redis().ttl(NAME);
        assertThat(onServer).isBetween(handle.remaining(), LEASE);
        assertThat(client.inspect(NAME)).map(LockInfo::token).contains(handle.token());
        assertThat(handle.isHeld()).isTrue();
    }
}
