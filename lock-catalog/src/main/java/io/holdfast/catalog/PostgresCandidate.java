package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * PostgreSQL's session-level advisory locks, on a pool of their own. The lease is {@code idle_session_timeout}. TCP
 * keep-alives would not do: they notice neither a paused client nor one that a proxy has cut off.
 */
final class PostgresCandidate implements Candidate {
    private static final Duration LEASE = Duration.ofSeconds(30);

    /** The default of the pool's wait for a connection. By itself, the driver waits for a reply without limit. */
    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(30);

    @Override
    public String id() {
        return "postgres";
    }

    @Override
    public String guarantee() {
        return "A PostgreSQL advisory lock: reentrant, fair, tied to one connection, with tokens from a sequence.";
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.complementOf(EnumSet.of(Feature.REPLICA_ACKS));
    }

    @Override
    public Optional<Store> store() {
        return Optional.of(new PostgresStore());
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        return settings.commandTimeoutOr(COMMAND_TIMEOUT).equals(COMMAND_TIMEOUT)
                ? List.of()
                : NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT);
    }

    @Override
    public CandidateClient connect(Settings settings) {
        PostgresSessions sessions = new PostgresSessions(
                settings.addresses().get(0), settings.leaseOr(LEASE), settings.commandTimeoutOr(COMMAND_TIMEOUT));
        return new CandidateClient() {
            @Override
            public CandidateLock lock(String name) {
                return new PostgresLock(sessions, name);
            }

            @Override
            public void close() {
                sessions.close();
            }
        };
    }
}
