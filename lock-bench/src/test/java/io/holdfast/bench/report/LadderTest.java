package io.holdfast.bench.report;

import static io.holdfast.bench.report.MadeUp.fault;
import static io.holdfast.bench.report.MadeUp.lines;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LadderTest {
    @Test
    void eachStepIsComparedWithTheNearestThatWentThroughTheSameFault() {
        List<Card> steps = Ladder.of(List.of(
                fault("jedis", "race", "single", "unavailable"),
                fault("jedis", "pause", "single", "fenced"),
                fault("jedis", "restart", "five-master", "safe"),
                fault("v1", "race", "single", "broken"),
                fault("v1", "pause", "single", "broken"),
                fault("v1", "restart", "five-master", "not-applicable"),
                fault("redisson", "race", "single", "safe"),
                fault("redisson", "pause", "single", "unknown"),
                fault("redisson", "restart", "five-master", "broken"),
                fault("spring", "pause", "single", "safe")));

        assertThat(steps).extracting(Card::title).containsExactly("v1", "Redisson", "RedLock", "Holdfast jedis");
        assertThat(steps.get(0).verdict()).isEqualTo("Broken under 2 of 2 faults");
        assertThat(lines(steps.get(0))).containsExactly("Leaves: race pause");
        assertThat(lines(steps.get(1))).startsWith("Fixes: race");
        assertThat(lines(steps.get(2)).get(0)).startsWith("Fixes: not comparable");
        assertThat(lines(steps.get(3)))
                .containsExactly("Fixes: restart", "Softens: pause", "Does worse under: race", "Leaves: pause race");
    }

    @Test
    void aLongListBeginsWithWhatTheNextStepMends() {
        List<Card> steps = Ladder.of(List.of(
                fault("v1", "a", "single", "broken"),
                fault("v1", "b", "single", "broken"),
                fault("v1", "c", "single", "broken"),
                fault("v1", "d", "single", "broken"),
                fault("v1", "e", "single", "broken"),
                fault("v2", "e", "single", "safe")));

        assertThat(lines(steps.get(0))).containsExactly("Leaves: e a b c and 1 more");
    }

    @Test
    void oneStepIsNoLadder() {
        assertThat(Ladder.of(List.of(fault("jedis", "race", "single", "safe")))).isEmpty();
    }
}
