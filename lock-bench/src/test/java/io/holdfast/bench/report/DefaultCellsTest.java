package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.ChaosRow;
import java.util.List;
import org.junit.jupiter.api.Test;

class DefaultCellsTest {
    @Test
    void otherSettingsLeaveTheMatrixButThoseThatStageAFaultDoNot() {
        List<ChaosRow> all = List.of(
                cell("jedis", "lease-ends-early", "single", "broken", "max lease 12 s", "command timeout 30 s"),
                cell("spring", "lease-ends-early", "single", "broken", "renewal"),
                cell("spring", "no-acks", "single", "broken", "renewal"),
                cell("spring", "fixed", "single", "safe", "fixed lease"),
                cell("plain", "lease-ends-early", "single", "safe"),
                cell("jedis", "no-acks", "single", "safe", "replica acks 0"),
                cell("plain", "no-acks", "single", "broken"),
                cell("jedis", "migration", "cluster", "unavailable"),
                cell("spring", "migration", "cluster", "not-applicable"),
                cell("plain", "migration", "cluster", "safe", "topology refresh"));

        DefaultCells defaults = new DefaultCells(all);

        assertThat(all)
                .filteredOn(defaults::contains)
                .extracting(row -> row.candidate() + " " + row.scenario())
                .containsExactly("jedis lease-ends-early", "plain lease-ends-early", "jedis migration");
        assertThat(defaults.scenariosLeftOut()).containsExactly("no-acks");
        assertThat(defaults.locksLeftOut())
                .containsExactly(
                        "spring with renewal (broken under 1 of 1)",
                        "plain with topology refresh (broken under 0 of 1)");
    }

    private static ChaosRow cell(
            String candidate, String scenario, String topology, String verdict, String... settings) {
        return MadeUp.fault(candidate, scenario, topology, verdict, List.of(settings), null, null);
    }
}
