package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateSearchTest {
    private final List<Integer> tried = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({"818, 500", "818, 817", "818, 60", "20000, 19000", "Infinity, 3000", "Infinity, 16", "8, 5"})
    void itFindsARateThatPassesWithinASixteenthOfTheTrueOne(double ceiling, int highest) throws Exception {
        RateSearch.Outcome found = search(ceiling, highest);

        assertThat(highest).isBetween(found.perSecond(), found.perSecond() + found.step() - 1);
        assertThat(found.step()).isLessThanOrEqualTo(1 + highest / 16);
        assertThat(tried).contains(found.perSecond()).hasSizeLessThanOrEqualTo(RateSearch.MOST_PROBES);
    }

    @Test
    void aLockThatKeepsTheP99AtNoRateGetsZero() throws Exception {
        assertThat(search(818, 0).perSecond()).isZero();
        assertThat(tried).containsExactly(409, 204, 102, 51, 25, 12);
    }

    @Test
    void theCeilingIsNeverReachedThoughAShortProbeWouldPass() throws Exception {
        assertThat(search(818, Integer.MAX_VALUE).perSecond()).isBetween(780, 817);
    }

    private RateSearch.Outcome search(double ceiling, int highest) throws Exception {
        return RateSearch.below(ceiling, 50_000, rate -> tried.add(rate) && rate <= highest);
    }
}
