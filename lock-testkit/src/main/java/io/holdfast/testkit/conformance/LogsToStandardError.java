package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Failures.assertUnavailable;
import static io.holdfast.testkit.conformance.Terms.NAME;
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
    default void logWarnsOfAnEvictionPolicyAndNeverShowsAPassword(Stage stage) throws Exception {
        stage.useOwnServers();
        stage.redis().onMasters("CONFIG", "SET", "maxmemory", "100mb");
        // No other test uses this policy, so a neighbour's warning cannot pass for this one.
        stage.redis().onMasters("CONFIG", "SET", "maxmemory-policy", "volatile-random");
        Login login = Login.create(stage, "~*", "&*", "+@all");
        Wire wire = stage.wire();

        try (ErrorTap log = new ErrorTap()) {
            LockClient alice = stage.connectedClient(login.on(wire.topology()));
            wire.route().cut();
            assertOutage(catchThrowable(alice.lock(NAME)::tryAcquire));
            Topology wrong = login.topologyWith("wrong-" + login.password());
            assertUnavailable(Reason.ACCESS_DENIED, catchThrowable(() -> stage.connectedClient(wrong)));

            assertThat(log.text().lines()).anyMatch(line -> line.contains("WARN") && line.contains("volatile-random"));
            assertThat(log.text()).doesNotContain(login.password());
        }
    }
}
