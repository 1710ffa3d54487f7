package io.holdfast.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.scenario.Scenarios;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A lock is held to what it claims, and to nothing else. */
class ClaimsTest {
    @TempDir
    Path histories;

    @ParameterizedTest
    @CsvSource({
        "shedlock, reentry, reentrant",
        "v4, reentry, reentrant",
        "shedlock, long-work, renew",
        "spring-default, long-work, renew",
        "spring, stale-replica-all-acks, ack",
        "redisson, stale-replica-all-acks, ack"
    })
    void whatALockDoesNotOfferIsNotApplicable(String id, String scenario, String lacked) throws Exception {
        ChaosCell cell = play(Candidates.byId(id), scenario);

        assertThat(cell.verdict()).isEqualTo(ChaosVerdict.NOT_APPLICABLE);
        assertThat(cell.evidence()).contains(lacked);
    }

    @ParameterizedTest
    @CsvSource({"jedis", "zookeeper", "no-lock"})
    void aLockThatOffersItIsPlayed(String id) {
        for (String scenario : Set.of("reentry", "long-work", "stale-replica-all-acks")) {
            assertThat(Scenarios.byId(scenario).whyNotApplicable(Candidates.byId(id)))
                    .isEmpty();
        }
    }

    @Test
    @Tag("full")
    void aFalseClaimIsBroken() throws Exception {
        assertThat(play(new FalseClaims(), "reentry").evidence()).contains("kept out by its own hold");
        assertThat(play(new FalseClaims(), "long-work").damagedData()).isTrue();
    }

    private ChaosCell play(Candidate candidate, String scenario) throws InterruptedException {
        return new CellRunner(histories, Duration.ofMinutes(2))
                .run(new ChaosTrial(candidate, Scenarios.byId(scenario)));
    }

    private static final class FalseClaims implements Candidate {
        @Override
        public String id() {
            return "false-claims";
        }

        @Override
        public String guarantee() {
            return "It says that it is reentrant and renewed, and is neither.";
        }

        @Override
        public Set<Feature> features() {
            return Set.of(Feature.REENTRANT, Feature.RENEWED);
        }

        @Override
        public CandidateClient connect(Settings settings) {
            return Candidates.byId("v4").connect(settings);
        }
    }
}
