package io.holdfast.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.AddedJar;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.scenario.Scenarios;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It looks at all the children of this JVM.")
class CellJvmTest {
    @TempDir
    Path temp;

    /** Deaf to interrupts too. */
    public static final class HangsAtOpen implements Candidate {
        @Override
        public String id() {
            return "hangs-at-open";
        }

        @Override
        public String guarantee() {
            return "None.";
        }

        @Override
        public CandidateClient connect(Settings settings) {
            new Semaphore(0).acquireUninterruptibly();
            throw new AssertionError();
        }
    }

    @Test
    void anAddedLockThatHangsIsEndedWithItsJvm() throws Exception {
        Path jar = jarOf(HangsAtOpen.class);
        ChaosTrial trial = new ChaosTrial(AddedJar.load(jar).get(0), Scenarios.byId("race"));

        List<ProcessHandle> before = ProcessHandle.current().children().toList();

        ChaosCell cell = new CellRunner(temp, Duration.ofSeconds(3)).run(trial);

        assertThat(cell.verdict()).isEqualTo(ChaosVerdict.UNKNOWN);
        assertThat(cell.evidence()).isEqualTo("the scenario did not end within 3 s");
        assertThat(temp.resolve(cell.logName())).content().contains("did not end within 3 s", "Thread \"chaos-cell\"");
        await().untilAsserted(
                        () -> assertThat(ProcessHandle.current().children()).isSubsetOf(before));
        assertThat(Thread.getAllStackTraces().values())
                .as("threads of this JVM that are stuck in the lock")
                .noneMatch(stack -> Arrays.toString(stack).contains(HangsAtOpen.class.getName()));
    }

    private Path jarOf(Class<? extends Candidate> lock) throws IOException {
        Path jar = temp.resolve("lock.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("META-INF/services/" + Candidate.class.getName()));
            out.write(lock.getName().getBytes(UTF_8));
            String file = lock.getName().replace('.', '/') + ".class";
            out.putNextEntry(new JarEntry(file));
            try (InputStream code = lock.getResourceAsStream("/" + file)) {
                code.transferTo(out);
            }
        }
        return jar;
    }
}
