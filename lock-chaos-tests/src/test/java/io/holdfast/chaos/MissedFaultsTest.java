package io.holdfast.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.Candidates;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.check.Judgement;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.scenario.Scenarios;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A fault that does not reach a lock's store earns it neither credit nor blame. */
class MissedFaultsTest {
    private static final Candidate POSTGRES = Candidates.byId("postgres");

    private record Lock(Optional<Store> store, Function<Settings, CandidateClient> connector) implements Candidate {
        @Override
        public String id() {
            return "elsewhere";
        }

        @Override
        public String guarantee() {
            return "One holder.";
        }

        @Override
        public CandidateClient connect(Settings settings) {
            return connector.apply(settings);
        }
    }

    @Test
    @Tag("full")
    void aLockOnAServerThatTheRigDoesNotKnowIsJudgedOnlyUnderFaultsOfItsClients() throws Exception {
        try (StoreCluster unknown = StoreCluster.start(POSTGRES.store().orElseThrow(), Layout.SINGLE)) {
            Function<Settings, CandidateClient> quietly = given -> POSTGRES.connect(unknown.settings());
            Lock undeclared = new Lock(Optional.empty(), quietly);

            for (String fault : List.of("server-restart", "partition", "flush", "lost-reply")) {
                assertMissed(play(undeclared, fault), "the rig's servers");
            }
            assertMissed(play(new Lock(POSTGRES.store(), quietly), "server-restart"), "the rig's servers");
            assertThat(play(undeclared, "reentry").verdict()).isEqualTo(ChaosVerdict.SAFE);
        }
    }

    @Test
    void aLockThatGoesAroundItsProxyIsNotCutOff() throws Exception {
        AtomicReference<Settings> first = new AtomicReference<>();
        Lock keepsFirstAddress = new Lock(Optional.empty(), given -> {
            first.compareAndSet(null, given);
            return Candidates.byId("v4").connect(first.get());
        });

        // In this scenario the first client connects directly, and a waiter after it through a proxy.
        assertMissed(play(keepsFirstAddress, "dead-waiters"), "the rig's proxy");
    }

    @Test
    void aLockThatAdmitsEverybodyWithoutAnyServerIsStillBroken() throws Exception {
        Lock open = new Lock(Optional.empty(), given -> new CandidateClient() {
            @Override
            public CandidateLock lock(String name) {
                return wait -> Optional.of(() -> Hold.Release.DONE);
            }

            @Override
            public void close() {}
        });

        Judgement judgement = play(open, "server-restart");

        assertThat(judgement.verdict()).isEqualTo(ChaosVerdict.BROKEN);
        assertThat(judgement.twoHolders()).isTrue();
    }

    private static Judgement play(Candidate lock, String scenario) throws Exception {
        List<Event> history = new CopyOnWriteArrayList<>();
        Scenarios.byId(scenario).play(lock, history::add);
        return Judge.events(history);
    }

    private static void assertMissed(Judgement judgement, String what) {
        assertThat(judgement.verdict()).as(judgement.evidence()).isEqualTo(ChaosVerdict.NOT_APPLICABLE);
        assertThat(judgement.evidence())
                .startsWith("the fault did not reach its store")
                .endsWith(what);
    }
}
