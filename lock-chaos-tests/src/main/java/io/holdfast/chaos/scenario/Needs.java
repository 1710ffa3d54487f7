package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.LockKind;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Optional;

/**
 * What a scenario needs of a lock. One that uses a lock in a way that the lock does not offer is not applicable to it.
 * A fault that can befall any user, such as a pause or a failover, needs no claim, however the lock fares under it.
 */
enum Needs {
    NOTHING,
    REDIS,
    REDIS_KEY,
    /** The scenario differs from another only in a setting that no lock but Holdfast has. */
    RECOVERY_GRACE,
    /** The holder acquires again. */
    REENTRY,
    /** A healthy holder works for longer than its lease. */
    RENEWAL,
    /** The scenario differs from another only in that every replica must acknowledge a grant. */
    ALL_ACKS;

    /** Why the lock does not meet this need, if it does not. */
    Optional<String> unmetBy(Candidate candidate, Layout layout) {
        return switch (this) {
            case NOTHING -> Optional.empty();
            case REDIS -> unless(candidate.store().isEmpty(), "only Redis has this fault");
            case REDIS_KEY ->
                REDIS.unmetBy(candidate, layout)
                        .or(() -> unless(
                                candidate.redisKey(ScenarioFixture.LOCK).isPresent(),
                                "it does not say which key holds a lock"));
            case RECOVERY_GRACE ->
                unless(candidate.origin() == Candidate.Origin.HOLDFAST, "it has no recovery grace to set");
            case REENTRY ->
                unless(candidate.lacks(LockKind.REENTRANT, layout).isEmpty(), "it does not claim to be reentrant");
            case RENEWAL ->
                unless(candidate.features().contains(Feature.RENEWED), "it does not claim to renew its lease");
            case ALL_ACKS -> unless(takesAllAcks(candidate, layout), "it cannot require every replica's ack");
        };
    }

    /** A store of the lock's own has its quorum in place of that setting. */
    private static boolean takesAllAcks(Candidate candidate, Layout layout) {
        Settings usual = Settings.at(layout, List.of("nowhere:0"));
        return candidate.features().contains(Feature.REPLICA_ACKS)
                && (candidate.store().isPresent()
                        || !candidate.nonDefaults(usual.withReplicaAcks(2)).equals(candidate.nonDefaults(usual)));
    }

    private static Optional<String> unless(boolean met, String reason) {
        return met ? Optional.empty() : Optional.of(reason);
    }
}
