package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.BackendOptions;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LossCause;
import java.time.Duration;

/** A connection that has died unnoticed costs no call, and hides no loss. */
interface IdleConnections {
    @Slow
    @Promise
    default void tryAcquireSucceedsAfterABalancerHasForgottenTheConnections(RedisFixture fixture) throws Exception {
        ProxiedLink link = fixture.link();
        Duration timeout = BackendOptions.defaults().commandTimeout().multipliedBy(2);
        LockClient alice = fixture.connectedClient(link.topology().withCommandTimeout(timeout));

        for (Duration idle : new Duration[] {Duration.ZERO, SHORT_LEASE}) {
            letPass(idle);
            link.route().forgetConnections();
            alice.lock(NAME).tryAcquire().orElseThrow().close();
            fixture.store().awaitFree(NAME);
        }
    }

    @Slow
    @Promise
    default void closeTellsOfALossAfterTheServerHasClosedTheIdleConnections(RedisFixture fixture) throws Exception {
        ProxiedLink link = fixture.link();
        LockHandle held =
                fixture.client(link.topology()).lock(NAME, fixed(LONG)).acquire(SOON);
        fixture.awaitDescribed(NAME);
        letPass(SHORT_LEASE);
        LockClient bob = fixture.client();
        assertThat(bob.forceRelease(NAME, held.token())).isTrue();
        bob.lock(NAME).acquire(SOON).close();

        link.route().dropConnections();

        assertLost(LossCause.REMOVED, held::close);
    }

    @Slow
    @Promise
    default void slowAnswerToARemovalIsWaitedFor(RedisFixture fixture) throws Exception {
        ProxiedLink link = fixture.link();
        LockClient alice = fixture.connectedClient(link.topology());
        LockHandle held = fixture.client().lock(NAME).acquire(SOON);
        alice.inspect(NAME);
        LinkTrap reply = link.trap(RequestFault.HOLD_REPLY, NAME);
        BackgroundCall<Boolean> forced = fixture.inThread(() -> alice.forceRelease(NAME, held.token()));

        reply.awaitSprung();
        letPass(PROMPTLY.dividedBy(2));
        reply.open();

        assertThat(forced.result()).isTrue();
    }

    @Promise
    default void closeTellsOfARivalThoughItsFirstRequestWasLost(RedisFixture fixture) throws Exception {
        ProxiedLink link = fixture.link();
        LockHandle held =
                fixture.client(link.topology()).lock(NAME, fixed(LONG)).acquire(SOON);
        LockClient bob = fixture.client();
        until("every master has dropped the lock", () -> {
            bob.forceRelease(NAME, held.token());
            return fixture.store().mastersOf(NAME).stream()
                    .noneMatch(master -> fixture.store().isLockedOn(master, NAME));
        });
        bob.lock(NAME).acquire(SOON);
        letPass(SHORT_LEASE);

        link.trap(RequestFault.DROP_REQUEST_AND_CLOSE, NAME);

        assertLost(LossCause.REMOVED, held::close);
    }
}
