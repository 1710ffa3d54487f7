package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** One test's keys as the masters have them. With several masters, what counts is what a majority has. */
final class ServerView {
    static final String FOREIGN_CLIENT = "6f1c1a52-8a0e-4d55-9c0b-0d3b7a1e5c44";

    /** A field as Redisson writes it: a client's UUID and a thread's id. */
    static final String FOREIGN_HOLDER = FOREIGN_CLIENT + ":1";

    private final Supplier<List<RedisServer>> masters;
    private final String prefix;

    ServerView(Supplier<List<RedisServer>> masters, String prefix) {
        this.masters = masters;
        this.prefix = prefix;
    }

    boolean isLocked(String name) {
        return ofMajority(master -> isLockedOn(master, name) ? 1 : 0) == 1;
    }

    boolean isLockedOn(RedisServer server, String name) {
        return "hash".equals(server.call("TYPE", prefix + name));
    }

    /**
     * The one field of the lock's hash, less the serial number at its end, which can differ from master to master. Fails
     * if the lock is free.
     */
    String holdingClient(String name) {
        List<List<String>> clients = masters.get().stream()
                .map(master -> master.callList("HKEYS", prefix + name).stream()
                        .map(field -> String.valueOf(field).replaceFirst(":\\d+$", ""))
                        .toList())
                .toList();
        List<String> agreed = clients.stream()
                .filter(each -> Collections.frequency(clients, each) > clients.size() / 2)
                .findFirst()
                .orElse(List.of());
        assertThat(agreed).as("the holders of %s, from %s", name, clients).hasSize(1);
        return agreed.get(0);
    }

    /** Negative if there is no key, or it has no expiry. */
    Duration ttl(String name) {
        return Duration.ofMillis(ofMajority(master -> master.callLong("PTTL", prefix + name)));
    }

    /** Waits until no master at all has the key. */
    void awaitFree(String name) {
        eventually(() -> assertThat(onMasters("EXISTS", prefix + name))
                .as("keys left for %s", name)
                .containsOnly(0L));
    }

    List<Object> stringsAt(String name) {
        return onMasters("GET", prefix + name);
    }

    /** The most keys under the prefix on any master. */
    long keyCount() {
        return most(master -> keysOn(master).size());
    }

    long keysWithoutExpiry() {
        return most(master -> keysOn(master).stream()
                .filter(key -> master.callLong("PTTL", key) == -1)
                .count());
    }

    /** The most channels with the prefix in their names that any master has subscribers for. */
    long channels() {
        return most(master ->
                master.callList("PUBSUB", "CHANNELS", "*" + prefix + "*").size());
    }

    void plantForeignHolder(String name) {
        masters.get().forEach(master -> plantForeignHolderOn(master, name));
    }

    void plantForeignHolderOn(RedisServer master, String name) {
        master.call("HSET", prefix + name, FOREIGN_HOLDER, 1);
    }

    void overwriteWithString(String name, String value) {
        onMasters("SET", prefix + name, value);
    }

    void delete(String name) {
        onMasters("DEL", prefix + name);
    }

    void deleteOn(RedisServer master, String name) {
        master.call("DEL", prefix + name);
    }

    void deleteAllKeys() {
        masters.get().forEach(master -> keysOn(master).forEach(key -> master.call("DEL", key)));
    }

    List<Object> onMasters(Object... command) {
        return masters.get().stream()
                .map(master -> Objects.requireNonNullElse(master.call(command), "nil"))
                .toList();
    }

    /** As bytes, since helper keys are not valid UTF-8. */
    private List<?> keysOn(RedisServer master) {
        return (List<?>) Objects.requireNonNull(master.callBytes("KEYS", prefix + "*"));
    }

    private long ofMajority(ToLongFunction<RedisServer> measure) {
        long[] values = masters.get().stream().mapToLong(measure).sorted().toArray();
        return values[values.length / 2];
    }

    private long most(ToLongFunction<RedisServer> measure) {
        return masters.get().stream().mapToLong(measure).max().orElseThrow();
    }
}
