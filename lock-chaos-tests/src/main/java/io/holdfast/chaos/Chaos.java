package io.holdfast.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs the cells of a plan. A cell that hangs or throws does not affect the others. */
public final class Chaos {
    private static final Duration CELL_LIMIT = Duration.ofMinutes(4);

    private Chaos() {}

    /**
     * Plays every cell and judges its history.
     *
     * @param histories gets {@code <scenario>/<candidate>.jsonl} for each cell played, and a {@code .log} beside
     *     it for each that failed; other files are left alone
     * @param progress is given each cell as it ends, on the calling thread
     * @throws IOException if the folder cannot be made; nothing has been started then
     */
    public static ChaosReport run(ChaosPlan plan, Path histories, Consumer<ChaosCell> progress)
            throws IOException, InterruptedException {
        Files.createDirectories(histories);
        CellRunner runner = new CellRunner(histories, CELL_LIMIT);
        ExecutorService pool = Executors.newFixedThreadPool(plan.parallelism());
        try {
            CompletionService<ChaosCell> ending = new ExecutorCompletionService<>(pool);
            Map<ChaosTrial, Future<ChaosCell>> cells = new HashMap<>();
            for (ChaosTrial trial : inStartingOrder(plan.trials())) {
                cells.computeIfAbsent(trial, key -> ending.submit(() -> runner.run(trial)));
            }
            for (int ended = 0; ended < cells.size(); ended++) {
                progress.accept(resultOf(ending.take()));
            }
            List<ChaosCell> inPlanOrder = new ArrayList<>();
            for (ChaosTrial trial : plan.trials()) {
                inPlanOrder.add(resultOf(Objects.requireNonNull(cells.get(trial))));
            }
            return new ChaosReport(inPlanOrder);
        } finally {
            pool.shutdownNow();
            pool.awaitTermination(1, TimeUnit.MINUTES);
        }
    }

    /** By candidate, so that the cells which start JVMs or many servers do not all run together. */
    private static List<ChaosTrial> inStartingOrder(List<ChaosTrial> trials) {
        List<String> candidates =
                trials.stream().map(trial -> trial.candidate().id()).distinct().toList();
        return trials.stream()
                .sorted(Comparator.comparingInt(
                        trial -> candidates.indexOf(trial.candidate().id())))
                .toList();
    }

    private static ChaosCell resultOf(Future<ChaosCell> cell) throws InterruptedException {
        try {
            return cell.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException("A cell could not be judged.", e.getCause());
        }
    }
}
