package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.Waits.since;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;

/** Add this to a conformance test if the backend overrides {@link io.holdfast.spi.Ticket#expireAfter}. */
public interface ClaimsEarlyExpiry {
    @Promise
    default void minimumHoldEndsOnTimeAfterItsClientHasClosed(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        long start = System.nanoTime();
        alice.lock(NAME, MinimumHolds.heldFor(SHORT_LEASE)).acquire(SOON).close();

        alice.close();

        assertFree(bob.lock(NAME));
        assertThat(since(start)).isGreaterThan(SHORT_LEASE);
    }

    @EachKind
    default void anyKindsMinimumHoldEndsOnTimeAfterItsClientIsCutOff(Fixture fixture, TestedKind kind)
            throws Exception {
        ClientLink link = fixture.link();
        LockClient alice = fixture.client(link.connect());
        kind.lock(alice, MinimumHolds.heldFor(SAFE_LEASE)).acquire(SOON).close();

        link.cut();

        assertThat(fixture.store().ttl(NAME)).isLessThan(PROMPTLY);
    }
}
