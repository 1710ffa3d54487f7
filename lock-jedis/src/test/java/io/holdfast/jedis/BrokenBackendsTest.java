package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.jedis.BrokenBackend.Flaw;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.SingleConformance;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;
import org.junit.platform.testkit.engine.Events;

/** The conformance suite has teeth: each flaw fails the tests that are about it, and passes tests that are not. */
class BrokenBackendsTest {
    private static final List<String> EXCLUSION = List.of("heldLockExcludesOtherClientsUntilItIsReleased");
    private static final List<String> OWNER_CHECK = List.of(
            "releaseByAHolderUnawareOfItsLossLeavesTheSuccessorAlone",
            "cleanUpAfterAFailedRequestLeavesTheHolderAlone");
    private static final List<String> RENEWAL =
            List.of("renewingLeaseOutlastsItsLengthAndItsRenewalEndsWithTheHold", "extendCarriesAFixedLeasePastItsEnd");
    private static final List<String> TOKENS =
            List.of("tokenRisesAfterALeaseRunsOut", "tokenRisesAfterEverythingStoredHasExpired");

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void backendWithoutAFlawPassesThemAll() {
        assertThat(failures(Sound.class, EXCLUSION, OWNER_CHECK, RENEWAL, TOKENS))
                .isEmpty();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void backendWithNoOwnerCheckFails() {
        assertThat(failures(NoOwnerCheck.class, OWNER_CHECK, RENEWAL)).hasSameElementsAs(OWNER_CHECK);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void backendThatNeverRenewsFails() {
        assertThat(failures(NoRenewal.class, RENEWAL, TOKENS)).hasSameElementsAs(RENEWAL);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void backendWithAConstantTokenFails() {
        assertThat(failures(ConstantToken.class, TOKENS, EXCLUSION)).hasSameElementsAs(TOKENS);
    }

    /** Runs these tests of the suite, and names those that failed. Each must have failed on an assertion. */
    @SafeVarargs
    private static List<String> failures(Class<? extends Flawed> suite, List<String>... groups) {
        List<String> tests = Stream.of(groups).flatMap(List::stream).toList();
        PostDiscoveryFilter chosen = test -> FilterResult.includedIf(test.isTest() && tests.contains(methodOf(test)));
        Events events = EngineTestKit.engine("junit-jupiter")
                .configurationParameters(Map.of(
                        "junit.jupiter.execution.parallel.enabled", "true",
                        "junit.jupiter.execution.parallel.config.strategy", "fixed",
                        "junit.jupiter.execution.parallel.config.fixed.parallelism", "8"))
                .selectors(DiscoverySelectors.selectClass(suite))
                .filters(chosen)
                .execute()
                .testEvents();

        assertThat(events.finished().count()).isEqualTo(tests.size());
        assertThat(events.failed().map(BrokenBackendsTest::thrown)).allMatch(AssertionError.class::isInstance);
        return events.failed().map(event -> methodOf(event.getTestDescriptor())).toList();
    }

    private static Throwable thrown(Event event) {
        return event.getRequiredPayload(TestExecutionResult.class)
                .getThrowable()
                .orElseThrow();
    }

    private static String methodOf(TestDescriptor test) {
        return ((MethodSource) test.getSource().orElseThrow()).getMethodName();
    }

    abstract static class Flawed extends SingleConformance {
        private final Flaw flaw;

        Flawed(Flaw flaw) {
            this.flaw = flaw;
        }

        @Override
        protected LockBackend connect(Topology topology) {
            return new BrokenBackend(JedisBackend.connect(topology), flaw);
        }
    }

    static class Sound extends Flawed {
        Sound() {
            super(Flaw.NONE);
        }
    }

    static class NoOwnerCheck extends Flawed {
        NoOwnerCheck() {
            super(Flaw.NO_OWNER_CHECK);
        }
    }

    static class NoRenewal extends Flawed {
        NoRenewal() {
            super(Flaw.NO_RENEWAL);
        }
    }

    static class ConstantToken extends Flawed {
        ConstantToken() {
            super(Flaw.CONSTANT_TOKEN);
        }
    }
}
