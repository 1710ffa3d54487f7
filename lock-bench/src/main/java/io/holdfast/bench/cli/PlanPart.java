package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.Setting;
import io.holdfast.testkit.Layout;
import java.util.Arrays;

/** Divides the full set so that both cells of every ratio lie in one part, which can therefore be measured by itself. */
final class PlanPart {
    private PlanPart() {}

    static String of(Setting setting) {
        if (!setting.topology().equals(Layout.SINGLE.id())) {
            return setting.topology();
        }
        if (setting.rttMicros() > 0) {
            return "delay";
        }
        return Arrays.stream(Axis.values())
                .filter(axis -> axis.valueIn(setting.variationOrNone()) > 0)
                .map(Axis::id)
                .findFirst()
                .orElse(
                        setting.workload().equals(Workload.ONE_LOCK.id())
                                ? Workload.HIERARCHY.id()
                                : setting.workload());
    }
}
