package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Failures.assertUnavailable;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.LockClient;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.Topology;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/** Add this to a conformance test whose SLF4J provider writes to {@code System.err}, so that the log can be checked. */
public interface LogsToStandardError {
    @Slow
    @Promise
    @ResourceLock(Resources.SYSTEM_ERR)
    default void logWarnsOfEvictionEvenAfterAnOutageAndNeverShowsAPassword(Stage stage) throws Exception {
        stage.useOwnServers();
        stage.redis().onMasters("CONFIG", "SET", "maxmemory", "100mb");
        // No other test uses this policy or the next, so a neighbour's warning cannot pass for one of these.
        stage.redis().onMasters("CONFIG", "SET", "maxmemory-policy", "volatile-random");
        Login login = Login.create(stage, "~*", "&*", "+@all");
        Wire wire = stage.wire();

        try (ErrorTap log = new ErrorTap()) {
            LockClient alice = stage.connectedClient(login.on(wire.topology()));
            wire.route().cut();
            assertOutage(catchThrowable(alice.lock(NAME)::tryAcquire));
            Topology wrong = login.topologyWith("wrong-" + login.password());
            assertUnavailable(Reason.ACCESS_DENIED, catchThrowable(() -> stage.connectedClient(wrong)));

            awaitWarning(log, "volatile-random");
            assertThat(log.text()).doesNotContain(login.password());

            stage.redis().onMasters("CONFIG", "SET", "maxmemory-policy", "volatile-ttl");
            LockClient startedTooEarly = stage.client(wire.impatient());
            wire.route().heal();
            startedTooEarly.lock("afterwards").acquire(SOON);

            awaitWarning(log, "volatile-ttl");
        }
    }

    private static void awaitWarning(ErrorTap log, String policy) {
        eventually(
                () -> assertThat(log.text().lines()).anyMatch(line -> line.contains("WARN") && line.contains(policy)));
    }
}
