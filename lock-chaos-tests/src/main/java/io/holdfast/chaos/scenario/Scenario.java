package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Candidate;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.history.Event;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One fault, played the same way to every lock. It records what happens and judges nothing. At some point a second
 * caller must ask while the first holds, or a lock that admits everybody would pass.
 */
public interface Scenario {

    /** The name on the command line and in reports. */
    String id();

    Layout layout();

    /** What happens, in one line. */
    String summary();

    /**
     * What Holdfast does not promise to prevent under this fault; empty if the fault lies within its topology's
     * assumptions. It has no bearing on a verdict, only on whether a promise counts as broken.
     */
    Set<Anomaly> excused();

    /** Whether a server is killed, and what it has on disk is left to its set-up. */
    default boolean killsAServer() {
        return false;
    }

    /** Whether Redis runs with {@code appendfsync always}, whatever its other settings. */
    default boolean syncsRedis() {
        return false;
    }

    /** Why the fault cannot be applied to this lock, if it cannot. */
    Optional<String> whyNotApplicable(Candidate candidate);

    /**
     * Starts servers of its own, plays, ends the history, and cleans up.
     *
     * @throws CandidateFailure if the lock fails at a step that the fault depends on; any other exception is the rig's
     */
    void play(Candidate candidate, Consumer<Event> history) throws IOException, InterruptedException;
}
