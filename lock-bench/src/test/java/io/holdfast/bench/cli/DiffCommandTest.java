package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiffCommandTest {
    private static final String RUN = """
            {"command": "c", "date": "d", "environment":
              {"cpu": "x", "cores": 2, "memoryMiB": 1024, "os": "o", "jdk": "17", "redis": "7", "libraries": {}}}""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "safe, broken, broken, 1",
        "safe, broken, unavailable, 1",
        "safe, broken, missing, 0",
        "broken, broken, worse, 0",
        "broken, fenced, fenced, 0",
        "unavailable, fenced, fenced, 1",
        "safe, unavailable, broken, 0",
        "safe, unavailable, WORSE, 1",
        "broken, unknown, worse, 1",
        "unknown, safe, worse, 0",
        "safe, not-applicable, missing, 1"
    })
    void theGateFailsOnlyOnVerdictsThatGotWorse(String was, String is, String failOn, int exit) throws IOException {
        Invocation run = diff(faults("race", was), faults("race", is), "--fail-on", failOn);

        assertThat(run.exit()).as(run.err()).isEqualTo(exit);
        assertThat(run.out()).containsPattern(was.equals(is) ? "No verdict changed" : "race +mine +" + was + " +" + is);
    }

    @ParameterizedTest
    @CsvSource({"910, No speed changed, 0", "890, -11% slower, 1", "1200, +20% faster, 0"})
    void throughputChangesOnlyBeyondBothErrors(int perSecond, String shown, int exit) throws IOException {
        Invocation run = diff(timed("alone", 1000, 1, ""), timed("alone", perSecond, 1, ""), "--fail-on", "slower");

        assertThat(run.out()).contains(shown);
        assertThat(run.exit()).isEqualTo(exit);
    }

    @Test
    void ordersAreJudgedByTheirWaitsAndNotByTheirSetRate() throws IOException {
        String before = timed("orders", 1000, 2000, service(0, 50_000, 900));

        assertThat(diff(before, timed("orders", 100, 2300, service(2, 50_000, 880)), "--fail-on", "slower")
                        .exit())
                .isZero();
        Invocation slower = diff(before, timed("orders", 1000, 9000, service(40, 50_000, 500)), "--fail-on", "slower");
        assertThat(slower.exit()).isEqualTo(Exit.FAILED);
        assertThat(slower.out())
                .containsPattern("p99 us .*\\+350% slower")
                .containsPattern("timeouts in 10,000 .* 400 .*slower")
                .containsPattern("highest rate .*-44% slower");
        Invocation otherGoal =
                diff(before, timed("orders", 1000, 2000, service(0, 10_000, 500)), "--fail-on", "slower");
        assertThat(otherGoal.exit()).isZero();
        assertThat(otherGoal.out()).contains("Not judged", "for another p99");
    }

    @Test
    void theHighestRateOfOneSearchIsListedAndNotJudged() throws IOException {
        String once = service(0, 50_000, 500).replace("\"searches\": 3", "\"searches\": 1");

        Invocation run = diff(
                timed("orders", 1000, 2000, service(0, 50_000, 900)),
                timed("orders", 1000, 2000, once),
                "--fail-on",
                "slower");

        assertThat(run.exit()).isZero();
        assertThat(run.out()).containsPattern("(?s)Not judged.*highest rate");
    }

    @Test
    void aCellThatNowFailsIsSlower() throws IOException {
        String before = timed("alone", 1000, 1, "");

        Invocation run = diff(
                before, before.replace("\"figures\"", "\"failure\": \"It hung.\", \"was\""), "--fail-on", "slower");

        assertThat(run.out()).containsPattern("outcome +measured +failed");
        assertThat(run.exit()).isEqualTo(Exit.FAILED);
    }

    @Test
    void otherConditionsAreNamedAndSpeedOnAnotherMachineIsNotGated() throws IOException {
        String before = timed("alone", 1000, 1, "");
        String after = before.replace("\"cores\": 2", "\"cores\": 8, \"redisSettings\": [\"hz 50\"]");

        Invocation shown = diff(before, after);

        assertThat(shown.exit()).isZero();
        assertThat(shown.out()).contains("8 cores", "hz 50", "different machines");
        assertRefused(diff(before, after, "--fail-on", "slower"), "different machines");
    }

    @Test
    void aGateWithNothingToJudgeDoesNotPass() throws IOException {
        String before = faults("race", "safe");
        String other = faults("flush", "safe");

        assertThat(diff(before, other).out()).containsPattern("A +race +mine").containsPattern("B +flush +mine");
        assertThat(diff(before, other, "--fail-on", "missing").exit()).isEqualTo(Exit.FAILED);
        assertRefused(diff(before, other, "--fail-on", "broken"), "no cell of the fault matrix in common");
        assertRefused(diff(before, before, "--fail-on", "slower"), "no benchmark cell in common");
        assertRefused(
                diff(before, before.replace("\"planned\": 1", "\"planned\": 2"), "--fail-on", "worse"), "cut short");
    }

    @Test
    void neitherTheControlNorACellThatWasNotPlayedIsSomethingToJudge() throws IOException {
        String control = faults("race", "broken").replace("mine", "no-lock");
        String notPlayed = faults("race", "not-applicable");

        assertRefused(diff(control, control, "--fail-on", "worse"), "no cell of the fault matrix in common");
        assertRefused(
                diff(faults("race", "safe"), notPlayed, "--fail-on", "worse"), "no cell of the fault matrix in common");
    }

    @Test
    void swappedResultsArePointedOut() throws IOException {
        String older = faults("race", "safe").replace("\"d\"", "\"2026-03-01T10:00:00Z\"");
        String newer = faults("race", "broken").replace("\"d\"", "\"2026-03-02T09:00:00Z\"");

        assertThat(diff(newer, older).out()).contains("B was measured before A");
        assertThat(diff(older, newer).out()).doesNotContain("measured before");
        assertThat(diff(older, older).out()).doesNotContain("measured before");
    }

    @Test
    void aReportOrTheFolderOfCopiesLeadsToTheResults() throws IOException {
        Path report = Files.writeString(folder.resolve("report.md"), "# Holdfast and its rivals");
        Path copies = folder.resolve("earlier");
        Files.createDirectories(copies.resolve("2026-03-01T100000Z"));
        Path newest = Files.createDirectories(copies.resolve("2026-03-02T090000Z"));

        assertRefused(
                Invocation.of("diff", report.toString(), folder.toString()), "is a report. Name the results.json");
        assertRefused(Invocation.of("diff", copies.toString(), folder.toString()), newest.getFileName() + "\"");
    }

    @Test
    void badInputIsRefusedWithItsCause() throws IOException {
        String good = faults("race", "safe");

        assertRefused(diff(good, good.substring(0, 100)), "is damaged");
        assertRefused(diff(good, "{}"), "was not written by Holdfast");
        assertRefused(diff(good, good, "--fail-on", "safe"), "Choose from");
        assertRefused(diff(good, good, "--candidate", "yours"), "Choose from: mine");
        assertRefused(Invocation.of("diff", folder.resolve("none").toString(), folder.toString()), "does not exist");
    }

    @Test
    void theCommittedResultsDoNotDifferFromThemselves() {
        Invocation run = Invocation.of("diff", "../results", "../results/results.json", "--fail-on", "worse,missing");

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(run.out())
                .contains("No verdict changed", "No speed changed")
                .doesNotContain("only one", "runs differ");
    }

    private static void assertRefused(Invocation run, String cause) {
        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains(cause);
    }

    private Invocation diff(String before, String after, String... options) throws IOException {
        List<String> words = new ArrayList<>(List.of("diff"));
        words.addAll(List.of(options));
        words.add(Files.writeString(folder.resolve("a.json"), before).toString());
        words.add(Files.writeString(folder.resolve("b.json"), after).toString());
        return Invocation.of(words.toArray(String[]::new));
    }

    private static String faults(String scenario, String verdict) {
        return """
                {"formatVersion": 1, "chaos": {"run": %s, "legend": {}, "scenarios": {}, "planned": 1, "cells": [
                  {"candidate": "mine", "scenario": "%s", "topology": "single", "verdict": "%s", "evidence": "",
                   "withinAssumptions": true, "promiseBroken": false, "rigFailed": false}]}}""".formatted(RUN, scenario, verdict);
    }

    private static String timed(String workload, int perSecond, int p99, String service) {
        return """
                {"formatVersion": 1, "benchmarks": {"run": %s, "planned": 1,
                  "method": {"forks": 3, "warmUpLimitMillis": 1, "iterations": 6, "measurementMillis": 1}, "cells": [
                  {"candidate": "mine", "setting": {"topology": "single", "workload": "%s", "rttMicros": 0},
                   "figures": {"operationsPerSecond": %s, "error": 50, "commands": {}, "warmUpSeconds": 1, "compilerShare": 0,
                     "acquireMicros": {"p50": 1, "p99": %s, "p999": 1, "samples": 1000} %s}}]}}""".formatted(RUN, workload, perSecond, p99, service);
    }

    private static String service(int timeouts, int goalMicros, int highestRate) {
        return """
                , "service": {"timeouts": %s, "p99ErrorMicros": 10,
                  "highestRate": {"p99Micros": %s, "perSecond": %s, "error": 30, "searches": 3}}""".formatted(timeouts, goalMicros, highestRate);
    }
}
