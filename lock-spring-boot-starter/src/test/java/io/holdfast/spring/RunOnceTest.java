package io.holdfast.spring;

import static io.holdfast.spring.ScheduledApplication.MIN_HOLD_MILLIS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.spring.ScheduledApplication.Start;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Real JVMs whose clocks differ by a tenth of a second run each tick of a schedule once, through a deploy and a restart of Redis. */
@Tag("full")
class RunOnceTest {
    private static final List<String> JOBS = List.of("locked", "shedLock");
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final RedisServer redis = RedisServer.start();
    private final List<Instance> instances = new ArrayList<>();
    private long outageBegan;
    private long outageEnded;

    @AfterEach
    void stop() {
        instances.forEach(instance -> instance.workspace.close());
        redis.close();
    }

    @Test
    @Timeout(600)
    void noTickRunsTwiceAndNoneIsMissedWhileRedisCanGrant() throws Exception {
        Instance old = start(0);
        Instance staying = start(100);
        awaitTicks(2);

        awaitRunOn(old);
        old.stop();
        awaitTicks(1);
        Instance replacement = start(0);
        awaitTicks(2);

        awaitRunOn(replacement);
        restartRedis();
        awaitTicks(2);
        replacement.stop();
        staying.stop();

        for (String job : JOBS) {
            assertThat(ticksRunTwice(job))
                    .as("%s ran twice: %s", job, instances)
                    .isEmpty();
            assertThat(grantableTicks(job).values())
                    .as("%s missed none: %s", job, instances)
                    .allMatch(starts -> starts.stream().anyMatch(Start::ran));
            assertThat(ticksRunTwice(job + "WithoutMinHold")).isNotEmpty();
        }
    }

    private void restartRedis() throws InterruptedException {
        outageBegan = System.currentTimeMillis();
        redis.restartEmpty();
        try (LockClient probe = LockClient.create(LettuceBackend.connect(Topology.single(redis.uri())))) {
            probe.lock("probe").acquire(PATIENCE).close();
            outageEnded = System.currentTimeMillis();
        }
    }

    private List<Long> ticksRunTwice(String job) {
        return starts(job).stream().filter(Start::ran).collect(groupingBy(Start::tick, counting())).entrySet().stream()
                .filter(runs -> runs.getValue() > 1)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Leaves out the outage, and the ticks that a stall of the machine has kept from being granted in time. */
    private Map<Long, List<Start>> grantableTicks(String job) {
        List<Start> all = starts(job);
        Map<Long, List<Start>> ticks = all.stream().collect(groupingBy(Start::tick));
        ticks.values().removeIf(starts -> starts.stream().anyMatch(start -> isExcused(start, all)));
        return ticks;
    }

    private boolean isExcused(Start start, List<Start> all) {
        return (start.ended() >= outageBegan && start.began() <= outageEnded)
                || start.ended() - start.began() >= MIN_HOLD_MILLIS / 2
                || all.stream()
                        .anyMatch(earlier -> earlier.tick() < start.tick()
                                && earlier.ended() + MIN_HOLD_MILLIS + 50 > start.began());
    }

    /** Waits for three more ticks of each job that so many instances have started, and that Redis could grant. */
    private void awaitTicks(int instanceCount) {
        long now = Start.tickAt(System.currentTimeMillis());
        for (String job : JOBS) {
            until(() -> grantableTicks(job).entrySet().stream()
                            .filter(tick ->
                                    tick.getKey() > now && tick.getValue().size() == instanceCount)
                            .count()
                    >= 3);
        }
    }

    /** What follows then falls within that instance's minimum hold. */
    private void awaitRunOn(Instance instance) {
        long now = System.currentTimeMillis();
        until(() -> instance.starts().stream()
                .anyMatch(start -> JOBS.contains(start.job()) && start.ran() && start.began() > now));
    }

    private void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(40))
                .untilAsserted(
                        () -> assertThat(condition.call()).as("%s", instances).isTrue());
    }

    private List<Start> starts(String job) {
        return instances.stream()
                .flatMap(instance -> instance.starts().stream())
                .filter(start -> start.job().equals(job))
                .toList();
    }

    private Instance start(long behindMillis) throws IOException {
        Workspace workspace = new Workspace();
        Path log = workspace.directory().resolve("output.log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ScheduledApplication.class.getName(),
                        "--redis=" + redis.uri(),
                        "--behind=" + behindMillis)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        workspace.guard(process);
        Instance instance = new Instance(workspace, process, log);
        instances.add(instance);
        return instance;
    }

    private record Instance(Workspace workspace, Process process, Path log) {
        /** Stops it as a deploy does, with SIGTERM. */
        void stop() throws InterruptedException {
            process.destroy();
            process.waitFor();
        }

        List<Start> starts() {
            return toString()
                    .lines()
                    .filter(line -> line.startsWith(Start.PREFIX) && line.endsWith("."))
                    .map(Start::parse)
                    .toList();
        }

        @Override
        public String toString() {
            try {
                return Files.readString(log);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
