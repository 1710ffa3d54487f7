package io.holdfast.chaos.check;

import static io.holdfast.chaos.history.Event.Type.BUSY;
import static io.holdfast.chaos.history.Event.Type.END;
import static io.holdfast.chaos.history.Event.Type.FAILED;
import static io.holdfast.chaos.history.Event.Type.FAULT;
import static io.holdfast.chaos.history.Event.Type.MUST_FREE;
import static io.holdfast.chaos.history.Event.Type.MUST_SERVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.check.FaultCost.Holder;
import org.junit.jupiter.api.Test;

class FaultCostTest {
    private final Story story = new Story();

    @Test
    void waitingForALiveHolderIsNoOutage() {
        story.hold("alice", 100, 5000, 1).rig(FAULT, 1000, 0);
        story.ask("bob", 1100).granted(5020, 2).release(5030, 5031, true);

        assertThat(cost()).isEqualTo(new FaultCost(new Outage(20, true), Holder.KEPT));
    }

    @Test
    void waitingForADeadHolderIsOne() {
        story.ask("alice", 100).granted(101, 1);
        story.rig(FAULT, 1000, 0).rig(MUST_FREE, 1000, 7000);
        story.ask("bob", 1000).then(BUSY, 2500);
        story.ask("bob", 2550).granted(4000, 2).release(4010, 4011, true);

        assertThat(cost()).isEqualTo(new FaultCost(new Outage(3000, true), null));
    }

    @Test
    void timeInWhichNobodyAskedIsNoOutage() {
        story.rig(FAULT, 1000, 0).rig(MUST_SERVE, 1000, 7000);
        story.ask("killed", 900);
        story.ask("bob", 1000).then(FAILED, 1100);
        story.ask("bob", 6000).granted(6300, 1).release(6310, 6311, true);

        assertThat(cost().outage()).isEqualTo(new Outage(300, true));
    }

    @Test
    void anOutageThatNoGrantEndsIsALowerBound() {
        story.hold("alice", 100, 200, 1).rig(FAULT, 1000, 0).rig(MUST_SERVE, 1000, 4000);
        story.ask("bob", 1000).then(FAILED, 6000);

        assertThat(cost().outage()).isEqualTo(new Outage(5000, false));
    }

    @Test
    void theProbeShowsAnOutageWhileTheNameIsRightlyHeld() {
        story.hold("alice", 100, 5000, 1).probe(500, 501, true).rig(FAULT, 1000, 0);
        story.probe(900, 1500, false).probe(1700, 2600, true).probe(2800, 2801, true);

        assertThat(cost()).isEqualTo(new FaultCost(new Outage(1600, true), Holder.KEPT));
    }

    @Test
    void probesThatFailAtOnceShowAnOutageToo() {
        story.probe(500, 501, true).rig(FAULT, 1000, 0);
        for (int at = 1100; at < 4000; at += 100) {
            story.probe(at, at, false);
        }
        story.probe(4000, 4001, true);

        assertThat(cost().outage()).isEqualTo(new Outage(2901, true));
    }

    @Test
    void aGrantToAnybodyEndsTheProbesOutage() {
        story.probe(500, 501, true).rig(FAULT, 1000, 0).probe(1000, 5000, true).hold("bob", 4000, 4010, 1);

        assertThat(cost().outage()).isEqualTo(new Outage(3000, true));
    }

    @Test
    void aProbeThatFailsOnHealthyServersShowsNothingAndChangesNoVerdict() {
        story.hold("alice", 100, 5000, 1)
                .probe(500, 600, false)
                .rig(FAULT, 1000, 0)
                .probe(1000, 5000, false);

        assertThat(cost()).isEqualTo(new FaultCost(null, Holder.KEPT));
        assertThat(Judge.events(story.events).evidence()).isEqualTo("1 hold, no overlap");
    }

    @Test
    void aHolderThatIsToldToStopIsWarnedUntilAnotherGetsIn() {
        story.ask("alice", 100).granted(101, 1).checked(1500, false).release(5000, 5001, false);
        story.rig(FAULT, 1000, 0);
        assertThat(cost().holder()).isEqualTo(Holder.WARNED);

        story.hold("bob", 2000, 2010, 2);
        assertThat(cost().holder()).isEqualTo(Holder.LOST);
    }

    @Test
    void aHistoryWithoutAFaultOrAnEndHasNoCost() {
        assertThat(FaultCost.of(story.hold("alice", 100, 200, 1).rig(FAULT, 150, 0).events))
                .isEmpty();
        assertThat(FaultCost.of(new Story().hold("alice", 100, 200, 1).rig(END, 300, 0).events))
                .isEmpty();
    }

    private FaultCost cost() {
        return FaultCost.of(story.rig(END, 10_000, 0).events).orElseThrow();
    }
}
