package io.holdfast.chaos.errors;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.chaos.rig.ChildJvm;
import io.holdfast.chaos.scale.Carrier;
import io.holdfast.chaos.scale.JavaAgents;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An Error, on a caller's thread or the client's, costs at most that call. The system properties {@code errors.steps}, {@code
 * errors.seed} and {@code errors.only} (a pattern of steps) choose more or other steps to throw at.
 */
@Tag("full")
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 1, unit = TimeUnit.HOURS)
class ErrorsTest {
    private static final int STEPS = Integer.getInteger("errors.steps", 60);

    @ParameterizedTest
    @CsvSource({"JEDIS, SINGLE, 1", "LETTUCE, CLUSTER, 2", "JEDIS, FIVE_MASTER, 3", "REDISSON, MASTER_REPLICA, 4"})
    void errorAtAnyStepOfACall(Carrier carrier, Layout layout, long seed, @TempDir Path folder) throws Exception {
        String order = "inject " + (seed + Long.getLong("errors.seed", 0)) + " " + STEPS + " "
                + System.getProperty("errors.only", ".*");

        assertThat(countOf(order, carrier, layout, JavaAgents.option(ErrorAgent.class, folder)))
                .as("Errors that were thrown")
                .isPositive();
    }

    /** A future swallows what its callback throws, so every step of these callbacks is tried in every run. */
    @Test
    void errorInTheCallbackOfAFuture(@TempDir Path folder) throws Exception {
        String order = "inject 1 1000 (Futures|HandleDelivery|LockedStage|LockScope).*";
        String agent = JavaAgents.option(ErrorAgent.class, folder);

        assertThat(countOf(order, Carrier.JEDIS, Layout.SINGLE, agent)).isPositive();
    }

    @ParameterizedTest
    @EnumSource
    void heapThatIsFullForThreeSeconds(Carrier carrier) throws Exception {
        assertThat(countOf("heap", carrier, Layout.SINGLE, "-Xmx48m")).isPositive();
    }

    @ParameterizedTest
    @EnumSource
    void runawayRecursionThatLocksAtEachLevel(Carrier carrier) throws Exception {
        assertThat(countOf("stack", carrier, Layout.SINGLE, "-Xss200k")).isEqualTo(12);
    }

    @Test
    void holderOutlivesARestartWhileTheServerTakesNoConnection() throws Exception {
        assertThat(countOf("crowded", Carrier.JEDIS, Layout.SINGLE, "-Xmx48m")).isOne();
    }

    private static int countOf(String order, Carrier carrier, Layout layout, String jvmOption) throws Exception {
        try (Deployment redis = Deployment.start(layout)) {
            Topology topology = redis.topology();
            List<String> arguments =
                    new ArrayList<>(List.of(carrier.name(), topology.kind().name()));
            topology.endpoints().forEach(server -> arguments.add(server.host() + ":" + server.port()));
            CompletableFuture<String> answer = new CompletableFuture<>();
            try (ChildJvm victim = ChildJvm.start(Victim.class, List.of(jvmOption), arguments, answer::complete)) {
                victim.exit().thenRun(() -> answer.complete("ended"));
                victim.send(order);
                assertThat(answer.get()).as(victim::errorTail).startsWith("ok ");
                return Integer.parseInt(answer.get().substring("ok ".length()));
            }
        }
    }
}
