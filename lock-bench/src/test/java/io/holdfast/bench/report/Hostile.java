package io.holdfast.bench.report;

import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.Event.Type;
import io.holdfast.chaos.history.HistoryWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A folder in which every name and message of a run tries to be markup or a path. */
final class Hostile {
    static final String TEXT = "</script></style><img src=x onerror=alert(1)>\"'|../x {{title}} [a](b) ]]>&amp;";

    private Hostile() {}

    /** Its first cell has a history. The next three name a missing one, a damaged one, and one outside the folder. */
    static ResultsFolder writeTo(Path parent) throws IOException {
        ResultsFolder folder = Sample.copyTo(Files.createDirectory(parent.resolve("out")));
        Results sample = folder.results();
        Run run = new Run(TEXT, TEXT, sample.chaos().run().environment())
                .withAdded(Map.of(TEXT, "my lock.jar"))
                .withStores(List.of(
                        new StoreInfo(TEXT, List.of(TEXT), TEXT, TEXT, null),
                        new StoreInfo(TEXT, List.of(TEXT), null, null, TEXT)));
        history(folder.histories().loose().resolve("a.jsonl"));
        history(parent.resolve("outside.jsonl"));
        Files.writeString(folder.histories().loose().resolve("damaged.jsonl"), "nonsense");
        List<ChaosRow> faults = List.of(
                new ChaosRow(
                        TEXT,
                        "race",
                        TEXT,
                        "fenced",
                        TEXT,
                        TEXT,
                        true,
                        false,
                        List.of("command timeout " + TEXT),
                        null,
                        new ChaosRow.Cost(1500L, true, TEXT),
                        TEXT,
                        "histories/a.jsonl",
                        true,
                        false,
                        false),
                cell("v1", "race", "histories/missing.jsonl"),
                cell("v2", "race", "histories/damaged.jsonl"),
                cell("v3", "race", "histories/../../outside.jsonl"),
                cell("v1", TEXT, null));
        Setting odd = new Setting("../../" + TEXT, "\u0000\uFFFF" + TEXT, 0, null);
        Setting alone = Setting.plain("single", "alone");
        List<BenchRow> benchmarks = List.of(
                MadeUp.timed(TEXT, alone, 2000, 100),
                MadeUp.timed(TEXT + " too", alone, 0, Double.NaN),
                BenchRow.failed("\u0007hung", alone, TEXT).withLog(TEXT),
                MadeUp.timed("jedis", alone, 1000, 100),
                MadeUp.timed(TEXT, Setting.plain(TEXT, "fresh-names"), 1000, 100),
                MadeUp.timed(TEXT, odd, 1000, 100),
                MadeUp.timed(TEXT, Axis.THREADS.move(odd, 1), 1000, 100),
                BenchRow.overloaded(TEXT, Axis.THREADS.move(odd, 16), null, TEXT));
        folder.save(new Results(
                Results.FORMAT_VERSION,
                new Results.Benchmarks(
                        run,
                        null,
                        sample.benchmarks().method(),
                        Map.of(TEXT, TEXT),
                        Map.of(TEXT, TEXT),
                        benchmarks.size(),
                        null,
                        benchmarks),
                new Results.Chaos(run, Map.of("fenced", TEXT), Map.of("race", TEXT), faults.size(), faults)));
        return folder;
    }

    private static ChaosRow cell(String candidate, String scenario, String history) {
        return new ChaosRow(
                candidate, scenario, TEXT, "broken", TEXT, TEXT, true, true, null, null, null, null, history, true,
                false, false);
    }

    private static void history(Path file) throws IOException {
        try (HistoryWriter history = HistoryWriter.create(file, TEXT)) {
            history.accept(event(1, Type.ACQUIRED, TEXT, 7));
            history.accept(new Event(2_000_000, Type.FAULT, "", "", 0, 0, false, 0, 0, 0, TEXT));
            history.accept(event(3, Type.ACQUIRED, "bob", 8));
            history.accept(event(4, Type.RELEASING, "bob", 0));
            history.accept(event(5, Type.FENCED, TEXT, 7));
            history.accept(event(6, Type.RELEASING, TEXT, 0));
        }
    }

    private static Event event(long millis, Type type, String actor, long token) {
        return new Event(millis * 1_000_000, type, actor, "ledger", 1, token, type != Type.FENCED, 0, 0, 0, "");
    }
}
