package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import java.util.concurrent.CompletableFuture;

/** What must follow the promotion of a replica that had the lock. */
final class Failover {
    private Failover() {}

    /** The new master has never seen the scripts. It must keep the free lock too. */
    static void assertCarriesOn(
            Stage stage, LockClient holder, String free, LockHandle held, CompletableFuture<LockHandle> waiting)
            throws InterruptedException {
        holder.lock(free).acquire(SOON);
        assertThat(stage.redis().isLocked(free)).as("locked on the new master").isTrue();
        assertThat(holder.inspect(held.name())).map(LockInfo::token).contains(held.token());
        held.extend(LONG.multipliedBy(2));
        assertThat(stage.redis().ttl(held.name())).isGreaterThan(LONG);
        assertThat(waiting).isNotDone();

        held.close();
        assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
        assertThat(stage.redis().isLocked(held.name())).isTrue();
    }
}
