package io.holdfast.bench.measure;

import io.holdfast.bench.results.Setting;
import java.util.List;

/** One cell's forks so far, as plain data from which a later {@link Session} can go on. */
public record Measured(String candidate, Setting setting, List<Order.Outcome> forks) {

    boolean isOf(Job job) {
        return candidate.equals(job.cell().candidate().id())
                && setting.equals(job.cell().setting());
    }
}
