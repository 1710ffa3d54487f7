package io.holdfast.spring;

import io.holdfast.Lease;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.UriLists;
import io.holdfast.jdbc.internal.FencedTransaction;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.Delimiter;

/**
 * The {@code holdfast.*} properties. An IDE shows these descriptions as plain text.
 *
 * @param keyPrefix Text that starts every key and channel. "lock:" by default, but beside-redisson needs it set.
 * @param lease Length of the renewing lease. A dead holder blocks the others for up to this long.
 * @param maxWait How long a Locked method waits for its lock, unless it says otherwise.
 * @param maxHold Time after which a lock is lost even though its holder lives. No limit by default.
 * @param longHoldThreshold Time after which a lock that is still held is reported. No report by default.
 * @param fair Whether callers enter in order of arrival.
 * @param closeGrace How long shutdown waits for holders that are left when the other beans have closed.
 * @param besideRedisson Whether to wake, and take turns with, plain Redisson clients on the same keys. For a migration.
 * @param commandTimeout How long one request may take, including connecting and waiting for replicas. 2s by default.
 * @param replicaAcks Replicas that must confirm each grant and renewal. By default, under Sentinel and on a cluster,
 *     those that are alive, and elsewhere none.
 * @param recoveryGrace How long a master that may have lost locks grants none, so that holders can write theirs back.
 *     1500ms by default. 0 turns recovery off.
 * @param fence Settings of the Locked methods that are fenced.
 * @param redlock Independent masters to use in place of the application's Redis.
 */
@ConfigurationProperties("holdfast")
record HoldfastProperties(
        @Nullable String keyPrefix,
        @DefaultValue("30s") Duration lease,
        @DefaultValue("5s") Duration maxWait,
        @Nullable Duration maxHold,
        @Nullable Duration longHoldThreshold,
        @DefaultValue("false") boolean fair,
        @DefaultValue("1s") Duration closeGrace,
        @DefaultValue("false") boolean besideRedisson,
        @Nullable Duration commandTimeout,
        @Nullable Integer replicaAcks,
        @Nullable Duration recoveryGrace,
        @DefaultValue Fence fence,
        @DefaultValue Redlock redlock) {

    HoldfastProperties {
        if (keyPrefix != null) {
            Checks.keyPrefix(keyPrefix);
        } else if (besideRedisson) {
            throw new IllegalArgumentException("holdfast.beside-redisson needs holdfast.key-prefix, or the two would "
                    + "lock different keys. Leave it empty if a lock has the same name in both.");
        }
        Checks.notNegative("holdfast.max-wait", maxWait);
        Checks.notNegative("holdfast.close-grace", closeGrace);
    }

    LockOptions lockOptions() {
        LockOptions options =
                LockOptions.defaults().withLease(Lease.renewing(lease)).withFair(fair);
        options = maxHold == null ? options : options.withMaxHold(maxHold);
        return longHoldThreshold == null ? options : options.withLongHoldThreshold(longHoldThreshold);
    }

    /** Applies the properties that are set, and leaves the topology's other options as they are. */
    Topology applyTo(Topology topology) {
        Topology tuned = commandTimeout == null ? topology : topology.withCommandTimeout(commandTimeout);
        tuned = replicaAcks == null ? tuned : tuned.withReplicaAcks(replicaAcks);
        tuned = recoveryGrace == null ? tuned : tuned.withRecoveryGrace(recoveryGrace);
        tuned = redlock.maxLease == null ? tuned : tuned.withMaxLease(redlock.maxLease);
        return redlock.restartCheck == null ? tuned : tuned.withRestartCheck(redlock.restartCheck);
    }

    /**
     * The {@code holdfast.fence.*} properties.
     *
     * @param idleTimeout How long a fenced transaction may send nothing before the database ends it. By default 30s, or the
     *     lease if that is longer.
     */
    record Fence(@Nullable Duration idleTimeout) {
        Fence {
            if (idleTimeout != null) {
                FencedTransaction.checkIdleTimeout(idleTimeout);
            }
        }
    }

    /**
     * The {@code holdfast.redlock.*} properties.
     *
     * @param uris URIs of independent masters, an odd number from 3. If set, locks ignore spring.data.redis.
     * @param sslBundle Name of the SSL bundle for the masters, whose URIs must start with rediss.
     * @param maxLease The longest lease, and how long a restarted master stays out of the vote. 60s by default.
     * @param restartCheck Whether a restarted master stays out of the vote. On by default.
     */
    record Redlock(
            @DefaultValue @Delimiter(Delimiter.NONE) List<String> uris,
            @Nullable String sslBundle,
            @Nullable Duration maxLease,
            @Nullable Boolean restartCheck) {

        /** Boot would split the list at every comma, also at one in a password. */
        Redlock {
            uris = uris.stream()
                    .flatMap(text -> UriLists.split(text).stream())
                    .flatMap(text -> Stream.of(text.split("\\s*,\\s*(?![\\s\\S]*@)")))
                    .filter(uri -> !uri.isEmpty())
                    .toList();
        }

        /** Leaves out the URIs, because they may contain passwords. */
        @Override
        public String toString() {
            return "Redlock[" + uris.size() + " masters]";
        }
    }
}
