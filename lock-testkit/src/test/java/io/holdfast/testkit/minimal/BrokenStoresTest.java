package io.holdfast.testkit.minimal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockClient;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.BackendConformance;
import io.holdfast.testkit.conformance.ClaimsFairLocks;
import io.holdfast.testkit.conformance.ClaimsHandOver;
import io.holdfast.testkit.conformance.ClaimsOutageReports;
import io.holdfast.testkit.minimal.PollingBackend.Row;
import io.holdfast.testkit.minimal.PollingBackend.Rows;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
import org.junit.platform.testkit.engine.Events;

/** The first part of the suite can fail. Each flaw fails the test that is about it, and passes one that is not. */
@Execution(ExecutionMode.CONCURRENT)
class BrokenStoresTest {
    private static final String EXCLUSION = "heldLockExcludesOtherClientsUntilItIsReleased";
    private static final String TOKENS = "tokensRiseAcrossClientsAndFitADouble";

    @Test
    void storeThatAdmitsEverybodyIsCaught() {
        assertCaught(AdmitsEverybody.class, EXCLUSION, TOKENS);
    }

    @Test
    void fallingTokensAreCaught() {
        assertCaught(FallingTokens.class, TOKENS, EXCLUSION);
    }

    @Test
    void storeThatIgnoresLeasesIsCaught() {
        assertCaught(IgnoresLeases.class, "storeEndsALeaseWithoutTheClientsHelp", EXCLUSION);
    }

    @Test
    void storeThatChecksNoOwnerIsCaught() {
        assertCaught(ReleasesAnybody.class, "releaseByAHolderUnawareOfItsLossLeavesTheSuccessorAlone", TOKENS);
    }

    @Test
    void kindThatIsClaimedAndNotGivenIsCaught() {
        assertCaught(ClaimsTooMuch.class, "kindThatIsNotClaimedIsRefusedUpFrontWithTheReason", EXCLUSION);
    }

    @Test
    void backendThatRefusesNothingButCountsNoPermitsGivesNoSemaphore() {
        LockBackend polling = new PollingBackend(new Rows());
        LockBackend unaware = (LockBackend) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LockBackend.class},
                (proxy, method, arguments) ->
                        method.getName().equals("check") ? null : method.invoke(polling, arguments));

        try (LockClient client = LockClient.create(unaware)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> client.semaphore("job", 2))
                    .withMessageContaining("does not count permits");
        }
    }

    @Test
    void outageThatLooksLikeContentionIsCaught() {
        assertCaught(BusyWhenDown.class, "storeThatIsDownIsReportedAsAnOutageAndNeverAsBusyOrLost", EXCLUSION);
    }

    @Test
    void claimThatNeedsRedisIsRefusedWithTheWayOut() {
        String test = "clientsAreServedInTheOrderOfTheirArrival";

        assertThat(failures(ClaimsTooMuch.class, Set.of(test)).get(test))
                .hasMessageContainingAll("ClaimsHandOver", "SingleConformance");
    }

    private static void assertCaught(Class<?> suite, String failing, String passing) {
        Map<String, Throwable> failures = failures(suite, Set.of(failing, passing));

        assertThat(failures).containsOnlyKeys(failing);
        assertThat(failures.get(failing)).isInstanceOf(AssertionError.class);
    }

    private static Map<String, Throwable> failures(Class<?> suite, Set<String> tests) {
        PostDiscoveryFilter chosen = test -> FilterResult.includedIf(test.isTest() && tests.contains(methodOf(test)));
        Events events = EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectClass(suite))
                .filters(chosen)
                .execute()
                .testEvents();

        assertThat(events.finished().count()).isEqualTo(tests.size());
        return events.failed().stream()
                .collect(Collectors.toMap(
                        event -> methodOf(event.getTestDescriptor()),
                        event -> event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .orElseThrow()));
    }

    private static String methodOf(TestDescriptor test) {
        return ((MethodSource) test.getSource().orElseThrow()).getMethodName();
    }

    abstract static class OnRows extends BackendConformance {
        Rows store = new Rows();

        @Override
        protected LockBackend connect() {
            return new PollingBackend(store);
        }
    }

    static class AdmitsEverybody extends OnRows {
        AdmitsEverybody() {
            store = new Rows() {
                @Override
                boolean isFree(String key) {
                    return true;
                }
            };
        }
    }

    static class FallingTokens extends OnRows {
        FallingTokens() {
            store = new Rows() {
                @Override
                long nextToken() {
                    return 1_000_000 - super.nextToken();
                }
            };
        }
    }

    static class IgnoresLeases extends OnRows {
        IgnoresLeases() {
            store = new Rows() {
                @Override
                boolean hasExpired(Row row) {
                    return false;
                }
            };
        }
    }

    static class ReleasesAnybody extends OnRows {
        ReleasesAnybody() {
            store = new Rows() {
                @Override
                synchronized boolean release(String key, Object owner) {
                    return find(key)
                            .filter(row -> super.release(key, row.owner()))
                            .isPresent();
                }
            };
        }
    }

    static class ClaimsTooMuch extends OnRows implements ClaimsFairLocks, ClaimsHandOver {}

    static class BusyWhenDown extends OnRows implements ClaimsOutageReports {
        private volatile boolean down;

        BusyWhenDown() {
            store = new Rows() {
                @Override
                boolean isFree(String key) {
                    return !down && super.isFree(key);
                }
            };
        }

        @Override
        public void setStoreAvailable(boolean available) {
            down = !available;
        }
    }
}
