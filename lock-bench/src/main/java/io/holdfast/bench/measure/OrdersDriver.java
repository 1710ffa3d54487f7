package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Warms and times a trial of {@link Workload#ORDERS}. JMH cannot, since its threads set their own pace. */
final class OrdersDriver {
    /** Enough for the hottest names to be contended, so that the code for waiting is warmed too. */
    private static final int WARM_UP_THREADS = 16;

    private OrdersDriver() {}

    static Figures.Fork run(Trial trial, ForkRequest request) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        SteadyState steadiness = new SteadyState(request.warmUpLimit(), new JitActivity());
        Load.Enough warm = request.rehearsal() ? new JitWarmUp(request.warmUpLimit(), new JitActivity()) : steadiness;
        trial.load().runUntil(Math.min(WARM_UP_THREADS, trial.load().threads()), warm, Operation::run);

        long warmAt = System.nanoTime();
        long compiled = JitActivity.bookedMillis();
        int perSecond = request.setting().variationOrNone().ordersOrUsual().perSecond();
        List<Double> iterations = trial.timeArrivals(perSecond, request.measurement());
        double compilerShare = (JitActivity.bookedMillis() - compiled) * 1e6 / (System.nanoTime() - warmAt);
        return new Figures.Fork(iterations, (warmAt - start) / 1e9, steadiness.isSteady(), compilerShare);
    }
}
