package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.results.LocalDetails;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Store;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.chaos.ChaosTrial;
import io.holdfast.cli.support.Escapes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The stores that the candidates of a run bring, and which of them this machine has. */
record StoreCheck(List<StoreInfo> stores) {

    /** What a store says of itself: its version and durability, or else why it cannot be had. */
    private record Answer(String name, boolean available, String versionOrReason, String durability) {}

    static StoreCheck of(List<Cell> cells, List<ChaosTrial> trials) throws InterruptedException {
        List<Candidate> candidates = Stream.concat(
                        cells.stream().map(Cell::candidate), trials.stream().map(ChaosTrial::candidate))
                .distinct()
                .toList();
        Map<Answer, List<String>> users = new LinkedHashMap<>();
        for (Candidate candidate : candidates) {
            Store store = candidate.store().orElse(null);
            if (store != null) {
                users.computeIfAbsent(ask(store), answer -> new ArrayList<>()).add(candidate.id());
            }
        }
        return new StoreCheck(users.entrySet().stream()
                .map(each -> describe(each.getKey(), each.getValue()))
                .toList());
    }

    /** The plan without the cells of candidates whose store is missing. */
    BenchPlan available(BenchPlan plan) {
        return new BenchPlan(
                plan.jobs().stream()
                        .filter(job -> hasStore(job.cell().candidate()))
                        .toList(),
                plan.usual(),
                plan.limit());
    }

    ChaosPlan available(ChaosPlan plan) {
        return new ChaosPlan(
                plan.trials().stream()
                        .filter(trial -> hasStore(trial.candidate()))
                        .toList(),
                plan.parallelism());
    }

    Run noteIn(Run run) {
        return run.withStores(stores);
    }

    ResumeConditions noteIn(ResumeConditions conditions) {
        ResumeConditions all = conditions;
        for (StoreInfo store : stores) {
            all = all.with("the version of " + store.name(), store.version() == null ? "missing" : store.version());
        }
        return all;
    }

    private boolean hasStore(Candidate candidate) {
        return stores.stream()
                .noneMatch(
                        store -> store.missing() != null && store.candidates().contains(candidate.id()));
    }

    private static Answer ask(Store store) throws InterruptedException {
        try {
            return new Answer(store.name(), true, store.version(), store.durability());
        } catch (IOException | RuntimeException | LinkageError e) {
            String reason = e instanceof IOException && e.getMessage() != null ? e.getMessage() : e.toString();
            return new Answer(store.name(), false, reason, "");
        }
    }

    private static StoreInfo describe(Answer answer, List<String> candidates) {
        if (answer.available()) {
            return new StoreInfo(answer.name(), candidates, answer.versionOrReason(), answer.durability(), null);
        }
        String line = "Left out " + String.join(", ", candidates) + ", since this machine cannot run " + answer.name()
                + ". " + answer.versionOrReason();
        return new StoreInfo(answer.name(), candidates, null, null, Escapes.line(LocalDetails.removeFrom(line)));
    }
}
