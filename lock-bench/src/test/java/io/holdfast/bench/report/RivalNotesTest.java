package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.ChaosRow;
import java.util.List;
import org.junit.jupiter.api.Test;

class RivalNotesTest {
    @Test
    void aNoteNamesOnlyTheBuiltInRivalsThatFailedItsFault() {
        List<ChaosRow> cells = List.of(
                threadDies("redisson", "broken"),
                threadDies("zookeeper", "broken"),
                threadDies("spring-default", "safe"),
                threadDies("etcd", "unknown"),
                threadDies("redisson-adapter", "broken"),
                threadDies("spring-of-my-own", "broken"));

        assertThat(RivalNotes.table(cells).body()).singleElement().satisfies(row -> {
            assertThat(row).startsWith("redisson, zookeeper", "owner-thread-dies");
            assertThat(RivalNotes.on(cells.get(0))).containsExactly(row.get(2));
        });
    }

    private static ChaosRow threadDies(String candidate, String verdict) {
        return MadeUp.fault(candidate, "owner-thread-dies", "single", verdict);
    }
}
