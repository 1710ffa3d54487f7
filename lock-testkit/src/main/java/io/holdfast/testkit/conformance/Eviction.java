package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertUnavailable;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A server that evicts only keys with an expiry never has two holders. One that may evict any key is refused. */
interface Eviction {
    @Slowest
    @Promise
    default void minimumHoldReturnsFromItsBackupWithItsOwnEnd(RedisFixture fixture) throws Exception {
        fixture.useOwnServers("maxmemory 64mb", "maxmemory-policy volatile-lru");
        LockClient bob = fixture.client();
        LockClient alice = fixture.client();
        alice.lock(NAME, MinimumHolds.heldFor(SOON)).acquire(SOON).close();
        alice.close();

        fixture.store().mastersOf(NAME).forEach(master -> master.call("DEL", fixture.prefix() + NAME));

        assertBusy(bob.lock(NAME));
        assertThat(fixture.store().ttl(NAME)).isLessThan(SOON.plusSeconds(1));
    }

    @Slowest
    @Promise
    default void fullServerThatEvictsLocksHasOneHolderAndGoesOnGranting(RedisFixture fixture) throws Exception {
        // Valkey's default backlog for replicas would fill this memory by itself.
        fixture.useOwnServers("maxmemory 6mb", "maxmemory-policy volatile-lru", "repl-backlog-size 1mb");
        LockClient alice = fixture.defaultClient();
        LockClient bob = fixture.client();
        HeldLocks held = HeldLocks.take(fixture, alice, bob);
        List<LockHandle> many = new ArrayList<>();
        for (int number = 0; number < 20; number++) {
            many.add(alice.lock(fixture.nameBeside(NAME, "many-" + number), NON_REENTRANT)
                    .acquire(SOON));
        }

        // Under volatile-ttl the locks go first, since the cache entries outlast them.
        for (String policy : List.of("volatile-lru", "volatile-ttl")) {
            fixture.store().onMasters("CONFIG", "SET", "maxmemory-policy", policy);
            until("a lock is evicted", () -> {
                writeCacheEntries(fixture);
                return many.stream().anyMatch(each -> !fixture.store().isLocked(each.name()));
            });

            many.forEach(each -> assertBusy(bob.lock(each.name())));
            held.assertExclusive();
        }

        for (LockHandle each : many) {
            each.extend(LONG);
            each.close();
            assertThat(assertFree(bob.lock(each.name()))).isGreaterThan(each.token());
        }
        held.assertPassedOn();
    }

    @Slowest
    @Promise
    default void serverThatMayEvictAnyKeyIsRefusedUnlessRecoveryIsOff(RedisFixture fixture) throws Exception {
        fixture.useOwnServers("maxmemory 0", "maxmemory-policy allkeys-lru");
        // Without a memory limit the policy evicts nothing.
        assertFree(fixture.client().lock(NAME));
        // Of a cluster's masters, one is enough.
        fixture.store().mastersOf(NAME).forEach(master -> master.call("CONFIG", "SET", "maxmemory", "100mb"));

        Throwable refusal = catchThrowable(fixture::client);

        assertUnavailable(Reason.MISCONFIGURED, refusal);
        assertThat(refusal).hasMessageContainingAll("maxmemory-policy", "allkeys-lru");
        assertFree(fixture.client(fixture.topology().withRecoveryGrace(Duration.ZERO))
                .lock(NAME));
    }

    /** Two megabytes, on the masters of {@link TestValues#NAME}. */
    private static void writeCacheEntries(RedisFixture fixture) {
        String tag = fixture.nameBeside(NAME, "cache") + System.nanoTime();
        for (RedisServer master : fixture.store().mastersOf(NAME)) {
            for (int number = 0; number < 64; number++) {
                master.call("SET", tag + ":" + number, new byte[32_000], "EX", 3600);
            }
        }
    }
}
