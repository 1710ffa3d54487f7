package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Faults;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A link through TCP proxies, one in front of each Redis server. It recognises a request by the key that it names. */
final class ProxiedLink extends ClientLink {

    /** Its byte 0xFF is not UTF-8, so a request's text has the replacement character there. */
    private static final Pattern WATCHED_KEY = Pattern.compile("\\x{FFFD}\\{[^}]*}[ec]( |$)");

    private final Conformance suite;
    private final RedisView redis;
    private final Deployment deployment;
    private final Route route;
    private final String prefix;
    private final Duration grace;

    /** One for each master that has a vote. */
    private final List<Faults> voters;

    private final List<Queue<String>> requestsByVoter = new ArrayList<>();
    private final Queue<String> errors = new ConcurrentLinkedQueue<>();

    ProxiedLink(Conformance suite, Deployment deployment, RedisView redis, String prefix, Duration grace) {
        this.suite = suite;
        this.redis = redis;
        this.grace = grace;
        this.deployment = deployment;
        this.prefix = prefix;
        route = deployment.route();
        route.onError(errors::add);
        voters = deployment.layout() == Layout.FIVE_MASTER ? List.copyOf(route.proxies()) : List.of(route);
        for (Faults voter : voters) {
            Queue<String> requests = new ConcurrentLinkedQueue<>();
            requestsByVoter.add(requests);
            voter.onRequest(requests::add);
        }
    }

    @Override
    LockBackend connect(Duration commandTimeout) {
        return suite.connect(topology().withCommandTimeout(commandTimeout));
    }

    @Override
    void delay(Duration eachWay) {
        route.delay(eachWay);
    }

    @Override
    void freeze() {
        route.freeze();
    }

    @Override
    void cut() {
        route.cut();
    }

    @Override
    void heal() {
        route.heal();
    }

    @Override
    void silenceNotifications() {
        until("the waiter has subscribed", () -> redis.channels() > 0);
        route.silenceSubscribers();
    }

    @Override
    void failRequestsAbout(String name) {
        redis.overwriteWithString(name, "not a lock");
    }

    @Override
    boolean hasWaiter() {
        return hasSubscribed();
    }

    @Override
    void awaitDisconnected() {
        eventually(() -> assertThat(connections()).isZero());
        eventually(() -> assertThat(redis.channels()).isZero());
    }

    Route route() {
        return route;
    }

    /**
     * Freezes the route, and lets the masters run what had already passed it. Redis reads its connections in no fixed
     * order, so such a request could otherwise take effect after the test's next one.
     */
    @Override
    void freezeAndSettle() {
        route.freeze();
        deployment.masters().forEach(master -> master.call("PING"));
    }

    /** With a command timeout that no stall reaches. */
    Topology topology() {
        return route.topology().withCommandTimeout(PROMPTLY).withRecoveryGrace(grace);
    }

    /** For a test that waits for the command timeout. */
    Topology topologyWithShortTimeout() {
        return topology().withCommandTimeout(SHORT_TIMEOUT);
    }

    LinkTrap holdSubscription() {
        return new MajorityTrap(voters.stream()
                .map(voter -> voter.holdRequest(ProxiedLink::subscribes))
                .toList());
    }

    /** How many requests a master has been sent for locks whose names begin so; of several masters, the median. */
    @Override
    long requestsAbout(String name) {
        return requestsByVoter.stream()
                .map(requests -> requests.stream().filter(about(name)).count())
                .sorted()
                .toList()
                .get(voters.size() / 2);
    }

    /** The codes of the error replies so far, such as MOVED. */
    List<String> errors() {
        return List.copyOf(errors);
    }

    boolean hasSubscribed() {
        return requestsByVoter.stream().flatMap(Queue::stream).anyMatch(ProxiedLink::subscribes);
    }

    /** The most connections that are open to any one server. */
    long connections() {
        return route.proxies().stream()
                .mapToLong(FaultProxy::connectionCount)
                .max()
                .orElseThrow();
    }

    /** A holder's description changes no lock, so no trap is spent on it. */
    @Override
    LinkTrap trap(RequestFault fault, String name, int position) {
        List<Trap> traps = new ArrayList<>();
        for (Faults voter : voters) {
            AtomicInteger seen = new AtomicInteger();
            traps.add(set(
                    fault,
                    voter,
                    about(name)
                            .and(request -> !request.contains(" describe hf1:"))
                            .and(request -> seen.incrementAndGet() >= position)));
        }
        return new MajorityTrap(traps);
    }

    /** Leaves out the periodic reads of the epoch and probes of the replicas, which concern no lock. */
    private Predicate<String> about(String name) {
        String key = prefix + name;
        return request -> request.contains(key) && !WATCHED_KEY.matcher(request).find();
    }

    private static boolean subscribes(String request) {
        return request.regionMatches(true, 0, "SUBSCRIBE ", 0, "SUBSCRIBE ".length());
    }

    private static Trap set(RequestFault fault, Faults proxy, Predicate<String> request) {
        return switch (fault) {
            case HOLD_REQUEST -> proxy.holdRequest(request);
            case DROP_REQUEST -> proxy.dropRequest(request);
            case DROP_REQUEST_AND_CLOSE -> proxy.dropRequestAndClose(request);
            case HOLD_REPLY -> proxy.holdReply(request);
            case SWALLOW_REPLY_AND_CLOSE -> proxy.swallowReplyAndClose(request);
        };
    }

    /** The same trap in front of each master. It has sprung once a majority have, since a client need not wait for the rest. */
    private record MajorityTrap(List<Trap> traps) implements LinkTrap {
        @Override
        public boolean isSprung() {
            return traps.stream().filter(Trap::isSprung).count() > traps.size() / 2;
        }

        @Override
        public void open() {
            traps.forEach(Trap::release);
        }
    }
}
