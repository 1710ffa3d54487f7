package io.holdfast.candidates;

import io.holdfast.testkit.Layout;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a candidate's servers are and how it is set up: plain data, which JSON can carry to another JVM. A null leaves
 * the candidate's own default, and a candidate ignores a setting for which it has no counterpart.
 *
 * @param addresses each {@code host:port}: the server, the Sentinels, the five masters, the cluster's nodes, or the
 *     nodes of the candidate's own {@link Store}
 * @param masterName the name that the Sentinels know the master by; null in other layouts
 * @param login how to get in; {@link #uris} has it ready for a client library
 * @param keyPrefix what every key must begin with, or at least contain, so that it is removed from a shared server
 * @param leaseMillis how long a silent holder keeps the lock; it is renewed if the candidate can renew
 * @param fixedLease turns renewal off where the candidate lets its user do so
 * @param replicaAcks how many replicas must confirm a grant
 * @param maxLeaseMillis how long a restarted Redlock master stays out of the vote
 * @param commandTimeoutMillis how long one request may take
 * @param recoveryGraceMillis how long a server that may have lost data grants nothing
 * @param manyWaits whether a client must have room to wait for thousands of names at once
 */
public record Settings(
        Layout layout,
        List<String> addresses,
        @Nullable String masterName,
        Login login,
        String keyPrefix,
        @Nullable Long leaseMillis,
        boolean fixedLease,
        @Nullable Integer replicaAcks,
        @Nullable Long maxLeaseMillis,
        @Nullable Long commandTimeoutMillis,
        @Nullable Long recoveryGraceMillis,
        boolean manyWaits) {

    /** The {@link #keyPrefix} on every server that the rig starts. */
    public static final String USUAL_PREFIX = "lock:";

    /** What a Redis server asks of its clients. {@link #toString()} leaves the password out. */
    public record Login(@Nullable String user, @Nullable String password, int database, boolean tls) {
        static final Login NONE = new Login(null, null, 0, false);

        private String uriOf(String address) {
            String credentials = user == null && password == null ? "" : encode(user) + ":" + encode(password) + "@";
            return (tls ? "rediss://" : "redis://") + credentials + address + (database == 0 ? "" : "/" + database);
        }

        private static String encode(@Nullable String text) {
            return text == null
                    ? ""
                    : URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
        }

        @Override
        public String toString() {
            return "Login[user=" + user + ", database=" + database + ", tls=" + tls + "]";
        }
    }

    public Settings {
        addresses = List.copyOf(addresses);
        if (addresses.isEmpty()) {
            throw new IllegalArgumentException("A candidate needs the address of at least one server.");
        }
    }

    /** Defaults on the nodes of a {@link Store}, or on proxies to them. */
    public static Settings at(Layout layout, List<String> addresses) {
        return new Settings(
                layout, addresses, null, Login.NONE, USUAL_PREFIX, null, false, null, null, null, null, false);
    }

    /** A lease that the candidate renews if it can. */
    public Settings withLease(Duration lease) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                lease.toMillis(),
                false,
                replicaAcks,
                maxLeaseMillis,
                commandTimeoutMillis,
                recoveryGraceMillis,
                manyWaits);
    }

    /** A lease that is not renewed. A lock that is tied to a session has no such form, and stays alive. */
    public Settings withFixedLease(Duration lease) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                lease.toMillis(),
                true,
                replicaAcks,
                maxLeaseMillis,
                commandTimeoutMillis,
                recoveryGraceMillis,
                manyWaits);
    }

    public Settings withReplicaAcks(int acks) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                leaseMillis,
                fixedLease,
                acks,
                maxLeaseMillis,
                commandTimeoutMillis,
                recoveryGraceMillis,
                manyWaits);
    }

    public Settings withMaxLease(Duration maxLease) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                leaseMillis,
                fixedLease,
                replicaAcks,
                maxLease.toMillis(),
                commandTimeoutMillis,
                recoveryGraceMillis,
                manyWaits);
    }

    public Settings withCommandTimeout(Duration timeout) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                leaseMillis,
                fixedLease,
                replicaAcks,
                maxLeaseMillis,
                timeout.toMillis(),
                recoveryGraceMillis,
                manyWaits);
    }

    public Settings withRecoveryGrace(Duration grace) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                leaseMillis,
                fixedLease,
                replicaAcks,
                maxLeaseMillis,
                commandTimeoutMillis,
                grace.toMillis(),
                manyWaits);
    }

    public Settings withManyWaits() {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                keyPrefix,
                leaseMillis,
                fixedLease,
                replicaAcks,
                maxLeaseMillis,
                commandTimeoutMillis,
                recoveryGraceMillis,
                true);
    }

    public Settings withKeyPrefix(String prefix) {
        return new Settings(
                layout,
                addresses,
                masterName,
                login,
                prefix,
                leaseMillis,
                fixedLease,
                replicaAcks,
                maxLeaseMillis,
                commandTimeoutMillis,
                recoveryGraceMillis,
                manyWaits);
    }

    /** Each address as {@code redis://[user:password@]host:port[/database]}, or {@code rediss://} for TLS. */
    public List<String> uris() {
        return addresses.stream().map(login::uriOf).toList();
    }

    /** The timeout that was asked for, or else the candidate's default. */
    public Duration commandTimeoutOr(Duration byDefault) {
        return commandTimeoutMillis == null ? byDefault : Duration.ofMillis(commandTimeoutMillis);
    }

    /** The lease that was asked for, or else the candidate's default. */
    public Duration leaseOr(Duration byDefault) {
        return leaseMillis == null ? byDefault : Duration.ofMillis(leaseMillis);
    }
}
