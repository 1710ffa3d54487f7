package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.AddedJar;
import io.holdfast.catalog.LocalCheck;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An added lock shares only the JDK and the candidate API with the rig, all of which is on this class path. */
class AddedJarIsolationTest {
    private static LockJars jars;
    private static Deployment redis;
    private static Settings settings;

    @BeforeAll
    static void start(@TempDir Path temp) throws IOException {
        jars = new LockJars(temp);
        redis = Deployment.start(Layout.SINGLE);
        settings = RedisSettings.of(redis.topology());
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void noClassServiceOrResourceOfTheRigReachesItAtAnyStep() throws Exception {
        ClassLoader usual = Thread.currentThread().getContextClassLoader();

        try (CandidateClient client = load("LooksAround").connect(settings)) {
            Hold hold = client.lock("job").acquire();

            assertThat(redis.master().callLong("EXISTS", "ours:job")).isOne();
            assertThat(LocalCheck.isOfferedBy(hold))
                    .as("credit for a check that it lacks")
                    .isFalse();
            assertThat(hold.release()).isEqualTo(Hold.Release.DONE);
        }
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(usual);
    }

    @Test
    void aLibraryThatItLacksIsNamedWithTheCure() throws Exception {
        Candidate lacking = load("LacksALibrary");

        assertThatThrownBy(() -> lacking.connect(settings))
                .hasMessageContainingAll("redis.clients.jedis.params.SetParams", "Class-Path")
                .hasRootCauseInstanceOf(ClassNotFoundException.class);
    }

    private static Candidate load(String lock) throws IOException, InterruptedException {
        return AddedJar.load(jars.of(lock + ".jar", lock)).get(0);
    }
}
