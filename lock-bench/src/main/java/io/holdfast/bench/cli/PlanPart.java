package io.holdfast.bench.cli;

import io.holdfast.bench.results.Setting;
import io.holdfast.testkit.Layout;

/** Divides the full set so that both cells of every ratio lie in one part, which can therefore be measured by itself. */
final class PlanPart {
    private PlanPart() {}

    static String of(Setting setting) {
        if (!setting.topology().equals(Layout.SINGLE.id())) {
            return setting.topology();
        }
        return setting.rttMicros() > 0 ? "delay" : setting.workload();
    }
}
