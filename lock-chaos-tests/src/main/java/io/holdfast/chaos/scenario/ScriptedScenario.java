package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Candidate;
import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.history.Event;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A scenario that is one script on a fresh {@link ScenarioFixture}. */
record ScriptedScenario(
        String id,
        Layout layout,
        Script script,
        String summary,
        Set<Anomaly> excused,
        Needs needs,
        boolean killsAServer,
        boolean syncsRedis)
        implements Scenario {

    @FunctionalInterface
    interface Script {
        void play(ScenarioFixture fixture) throws IOException, InterruptedException;
    }

    ScriptedScenario(String id, Layout layout, Script script, String summary) {
        this(id, layout, script, summary, Set.of(), Needs.NOTHING, false, false);
    }

    ScriptedScenario excusing(Anomaly... anomalies) {
        return new ScriptedScenario(id, layout, script, summary, Set.of(anomalies), needs, killsAServer, syncsRedis);
    }

    ScriptedScenario needing(Needs what) {
        return new ScriptedScenario(id, layout, script, summary, excused, what, killsAServer, syncsRedis);
    }

    ScriptedScenario killing() {
        return new ScriptedScenario(id, layout, script, summary, excused, needs, true, syncsRedis);
    }

    ScriptedScenario killingWithFsync() {
        return new ScriptedScenario(id, layout, script, summary, excused, needs, true, true);
    }

    @Override
    public Optional<String> whyNotApplicable(Candidate candidate) {
        if (!candidate.supports(layout)) {
            return Optional.of("it does not run on " + layout.id());
        }
        // The control claims nothing, and must still be caught under every fault.
        return candidate.origin() == Candidate.Origin.CONTROL ? Optional.empty() : needs.unmetBy(candidate, layout);
    }

    @Override
    public void play(Candidate candidate, Consumer<Event> history) throws IOException, InterruptedException {
        try (ScenarioFixture fixture = new ScenarioFixture(candidate, layout, history)) {
            if (syncsRedis) {
                fixture.syncRedis();
            }
            try {
                script.play(fixture);
            } catch (FaultMissed missed) {
                fixture.missed(missed);
            }
            fixture.end();
        }
    }
}
