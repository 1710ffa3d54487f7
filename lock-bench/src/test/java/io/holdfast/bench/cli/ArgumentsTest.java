package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ArgumentsTest {
    @TempDir
    Path temp;

    @Test
    void withoutFiltersEveryDefaultCellRuns() {
        assertThat(plan().cells()).hasSize(152);
    }

    @Test
    void aHierarchyBringsItsBaselineUnlessTheCandidateLacksIt() {
        assertThat(plan("--workload hierarchy --topology single --candidate jedis,redisson".split(" "))
                        .cells())
                .extracting(
                        cell -> cell.candidate().id() + " " + cell.workload().id())
                .containsExactly("jedis hierarchy", "jedis one-lock", "redisson hierarchy");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--candidate jedis,redisson",
                "--candidate redisson --candidate jedis",
                "--candidate=JEDIS,Redisson,jedis,",
                "--candidate jedis, redisson",
                "--candidate jedis redisson"
            })
    void filtersAreTakenAsPeopleTypeThem(String typed) {
        List<Cell> cells = plan((typed + " --topology Five_Master --workload ALONE").split(" "))
                .cells();

        assertThat(cells).extracting(cell -> cell.candidate().id()).containsExactly("jedis", "redisson");
        assertThat(cells).extracting(Cell::setting).containsOnly(Setting.plain("five-master", "alone"));
    }

    @ParameterizedTest
    @CsvSource({
        "0,0",
        "0ms,0",
        "1ms,1000",
        "1MS,1000",
        "1 ms,1000",
        "500us,500",
        "500µs,500",
        "500μs,500",
        ".5ms,500",
        "2,2000",
        "0.25,250",
        "1s,1000000"
    })
    void delaysAreTakenAsPeopleTypeThem(String typed, long micros) {
        assertThat(plan(("--rtt " + typed).split(" ")).cells())
                .extracting(cell -> cell.setting().rttMicros())
                .containsOnly(micros);
    }

    @Test
    void eachVariationRunsWhereItApplies() {
        String typed =
                "--candidate jedis --topology single,five-master --workload alone,hot-clients --frozen 0,2 --work 1 ms --held 1_000 --awaited 7";

        assertThat(plan(typed.split(" ")).cells())
                .extracting(Cell::setting)
                .containsExactly(
                        new Setting("single", "hot-clients", 0, new Variation(0, 0, 1000, 1000, 7, 0)),
                        new Setting("five-master", "hot-clients", 0, new Variation(0, 0, 1000, 1000, 7, 0)),
                        new Setting("five-master", "hot-clients", 0, new Variation(0, 0, 1000, 1000, 7, 2)));
    }

    @ParameterizedTest
    @CsvSource({
        "5ms-30ms,5000,30000",
        "5-30ms,5000,30000",
        "5-30,5000,30000",
        "5 ms - 30 ms,5000,30000",
        "5MS–30MS,5000,30000",
        "5ms..30ms,5000,30000",
        "5 to 30ms,5000,30000",
        "0.5-2s,500000,2000000",
        "500us-1ms,500,1000",
        "10ms,10000,10000",
        "0,0,0"
    })
    void holdsAreTakenAsPeopleTypeThem(String typed, long shortest, long longest) {
        assertThat(plan(("--workload orders --hold " + typed).split(" ")).cells())
                .extracting(cell -> cell.variation().orders())
                .containsOnly(new Orders(10_000, 0.99, shortest, longest, 200));
    }

    @ParameterizedTest
    @CsvSource({"20k,200/s,20000,200", "2.5K,1k/sec,2500,1000", "1M,300rps,1000000,300", "1_000,50 /s,1000,50"})
    void countsAndRatesAreTakenAsPeopleTypeThem(String names, String rate, int count, int perSecond) {
        assertThat(plan(("--workload orders --names " + names + " --rate " + rate).split(" "))
                        .cells())
                .extracting(cell -> cell.variation().orders())
                .containsOnly(new Orders(count, 0.99, 5000, 20_000, perSecond));
    }

    @Test
    void theDefaultsOfOrdersGiveTheSameSettingWhenTheyAreTyped() {
        String typed = "--topology single --workload orders --names 10000 --skew 0.99 --hold 5ms-20ms --rate 200"
                + " --timeout 1s --rtt 500us";

        assertThat(plan(typed.split(" ")).cells())
                .extracting(Cell::setting)
                .containsOnly(new Setting("single", "orders", 500, null));
    }

    @Test
    void eachRateIsACellOfOrdersAndAFurtherRunOfAnyOtherWorkload() {
        String typed = "--candidate jedis --topology single --workload alone,orders --rate 100,400 --timeout 2s";

        assertThat(plan(typed.split(" ")).jobs())
                .extracting(job ->
                        job.cell().variation().describe() + " " + job.effort().rates())
                .containsExactly(
                        "[] [100, 400]", "[rate 100, timeout us 2000000] []", "[rate 400, timeout us 2000000] []");
    }

    @Test
    void severalDelaysEachRunOnce() {
        assertThat(plan("--rtt", "0,1ms", "--rtt", "1000us").cells()).hasSize(304);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bench --candidate jedi | Unknown --candidate "jedi". Choose from: jedis, lettuce,
            bench --candidate jedis-fair --topology five-master | jedis-fair cannot run on five-master
            bench --candidate v4 --workload reentry | v4 cannot run reentry
            bench --candidate spring --awaited 10 | needs a thread for each waiter
            bench --awaited 100001 | It takes 0 to 100000
            bench --threads 0 | Cannot use "0" for --threads. It takes 1 to 1024.
            bench --held 10,000 | write a thousand as 1000
            bench --held 99999999999 | It takes 0 to 100000
            bench --threads 2 --clients 4 | --clients 4 needs at least as many --threads
            bench --workload alone --threads 2 | need a workload of several threads
            bench --topology single --frozen 1 | --frozen needs five-master
            bench --frozen 3 | for --frozen
            bench --work 1s | for --work
            bench --names 10,000 | write a thousand as 1000
            bench --names 10.000 | Cannot use "10.000" for --names. It takes 1 to 1000000. Write a whole number
            bench --rate 1,500 | Cannot use "1,500" for --rate. A comma separates values
            bench --rate 200/min | Cannot use "200/min" for --rate
            bench --names 0 | for --names. It takes 1 to 1000000.
            bench --skew 0,99 | Cannot use "99" for --skew. It takes 0 to 3, with a decimal point
            bench --skew NaN | for --skew
            bench --hold 20ms-5ms | Put the shorter time first
            bench --hold 5ms- | Cannot use "5ms-" for --hold
            bench --hold , | Cannot use "" for --hold
            bench --hold 1s-1m | for --hold
            bench --timeout 0 | for --timeout
            bench --p99 fast | for --p99
            bench --workload alone --skew 1 | need --workload orders.
            bench --workload alone --p99 1s | need --workload orders or fresh-names.
            bench --rate often | for --rate
            bench --candidate , | --candidate names nothing
            bench --topology ring | Choose from: single, master-replica, five-master, cluster.
            bench --workload hot | Choose from: alone, many-names, hot-clients, hot-threads, orders, fresh-names,
            bench --candidate redisson --workload hierarchy | redisson cannot run hierarchy. Redisson has no hier
            bench --candidate never-locks --topology five-master | never-locks cannot run on five-master
            bench --rtt fast | Cannot use "fast" for --rtt. It takes 0 to 1s
            bench --rtt=-1ms | Cannot use "-1ms" for --rtt
            bench --rtt 2s | Cannot use "2s" for --rtt
            bench --rtt 99999999999999999999h | for --rtt
            bench --rtt 1parsec | for --rtt
            bench --measure 0 | for --measure
            bench --forks 0 | for --forks
            bench --fast | --fast
            compare --part speed | Unknown --part "speed". Choose from: many-names, hot-threads,
            compare --full --measure 0 | for --measure
            """)
    void badInputIsNamedAndNothingIsWritten(String words, String message) {
        Invocation run = Invocation.of(words, temp.resolve("out"));

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains(message).doesNotContain("\tat ");
        assertThat(temp).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bench", "compare"})
    void anUnusableFolderIsRefusedBeforeAnythingRuns(String command) throws IOException {
        Path file = Files.writeString(temp.resolve("notes.txt"), "mine");

        for (Path folder : List.of(file, file.resolve("below"))) {
            Invocation run = Invocation.of(command, folder);
            assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
            assertThat(run.err()).startsWith("holdfast: Cannot write to").hasLineCount(1);
        }
        assertThat(file).hasContent("mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bench", "compare"})
    void everyCommandHasHelp(String command) {
        Invocation run = Invocation.of(command, "--help");

        assertThat(run.exit()).isZero();
        assertThat(run.out()).contains("holdfast " + command, "--out");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-3", "10001", "many"})
    void theDemoRefusesAStockThatItCannotSell(String units) {
        Invocation run = Invocation.of("demo", "--units=" + units);

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains("--units", units);
    }

    @Test
    void jmhGetsItsOptionsUntouched() {
        List<String> options = List.of("-h", "-wi", "1", "-p", "candidate=jedis,v4", "-jvmArgs", "-Xmx2g", "alone");
        CommandLine.ParseResult parsed =
                Holdfast.commandLine().parseArgs(("jmh " + String.join(" ", options)).split(" "));

        assertThat(parsed.subcommand().matchedPositionalValue(0, List.<String>of()))
                .isEqualTo(options);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            compare --full --out results | ./holdfast compare --full --out results
            compare --out /home/ann/x | ./holdfast compare --out DIR
            compare --out=~/x | ./holdfast compare --out=DIR
            compare --out ../ann | ./holdfast compare --out DIR
            compare --out a;b | ./holdfast compare --out 'a;b'
            """)
    void theRecordedCommandNamesNoFolderOfThisMachine(String typed, String recorded) {
        assertThat(OutOption.recorded(List.of(typed.split(" ")))).isEqualTo(recorded);
    }

    private static BenchPlan plan(String... arguments) {
        return CommandLine.populateCommand(new BenchCommand(), arguments).plan(new AddedLocks(Map.of()));
    }
}
