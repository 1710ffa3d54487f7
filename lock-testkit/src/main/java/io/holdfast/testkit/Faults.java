package io.holdfast.testkit;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What can go wrong between a client and its servers: one {@link FaultProxy}, or a whole {@link Route}.
 *
 * <p>A trap springs once, on the first request from now on whose text passes the test. The text is the command and its
 * arguments with spaces between, as in {@code SET lock:a 1 NX}. A script's body is replaced by its SHA-1, so EVAL reads
 * like EVALSHA and no word in a script can match. A trap for a reply lets NOSCRIPT, MOVED, ASK and TRYAGAIN
 * through, and waits for the retry.
 *
 * <p>TCP cannot lose one message and deliver the next, and neither does a trap: what follows in the same direction on
 * that connection is held or lost too. Other connections are not affected.
 */
public abstract sealed class Faults permits FaultProxy, Route {
    Faults() {}

    /** Delays every byte by this much in each direction. Requests in flight still overlap, as on a long wire. */
    public final void delay(Duration eachWay) {
        if (eachWay.isNegative()) {
            throw new IllegalArgumentException("The delay is negative: " + eachWay);
        }
        proxyServers().forEach(proxyServer -> proxyServer.delay(eachWay));
    }

    /** Holds all bytes both ways, on new connections too. Nothing is closed and nothing is lost. */
    public final void freeze() {
        proxyServers().forEach(proxyServer -> proxyServer.stall(ProxyServer.Stall.ALL));
    }

    /** {@link #freeze} for only the connections that subscribe, or have done. Sentinels are left alone. */
    public final void silenceSubscribers() {
        dataProxyServers().forEach(proxyServer -> proxyServer.stall(ProxyServer.Stall.SUBSCRIBERS));
    }

    /** Ends {@link #freeze} and {@link #silenceSubscribers}, and delivers what they held. */
    public final void thaw() {
        proxyServers().forEach(proxyServer -> proxyServer.stall(ProxyServer.Stall.NONE));
    }

    /** Closes every connection, losing what was held, and refuses new ones. */
    public final void cut() {
        proxyServers().forEach(ProxyServer::cut);
    }

    /** Closes every connection, losing what was held. New ones are accepted. */
    public final void dropConnections() {
        proxyServers().forEach(ProxyServer::dropConnections);
    }

    /** Loses all that clients send on the open connections, and closes none, as when a balancer has forgotten them. New ones work. */
    public final void forgetConnections() {
        proxyServers().forEach(ProxyServer::forgetConnections);
    }

    /** Ends every fault: the cut, the freeze, the delay and all traps. */
    public final void heal() {
        proxyServers().forEach(ProxyServer::heal);
    }

    /** Holds a request until the trap is released. It then arrives, even if its client has hung up meanwhile. */
    public final Trap holdRequest(Predicate<String> request) {
        return set(Snare.Kind.HOLD_REQUEST, request);
    }

    /** Loses a request silently. Releasing the trap closes the connection. */
    public final Trap dropRequest(Predicate<String> request) {
        return set(Snare.Kind.DROP_REQUEST, request);
    }

    /** Loses a request and closes its connection. */
    public final Trap dropRequestAndClose(Predicate<String> request) {
        return set(Snare.Kind.DROP_REQUEST_AND_CLOSE, request);
    }

    /** Lets the server run a request, and holds the reply until the trap is released. */
    public final Trap holdReply(Predicate<String> request) {
        return set(Snare.Kind.HOLD_REPLY, request);
    }

    /** Lets the server run a request, and loses the reply silently. Releasing the trap closes the connection. */
    public final Trap swallowReply(Predicate<String> request) {
        return set(Snare.Kind.SWALLOW_REPLY, request);
    }

    /** Lets the server run a request, and closes the connection in place of the reply. */
    public final Trap swallowReplyAndClose(Predicate<String> request) {
        return set(Snare.Kind.SWALLOW_REPLY_AND_CLOSE, request);
    }

    /** Shows the text of every later request to a data server, as it reaches the proxy, on the proxy's threads. */
    public final void onRequest(Consumer<String> observer) {
        dataProxyServers().forEach(proxyServer -> proxyServer.observe(observer));
    }

    /** Shows the code of every later error reply of a data server, such as {@code MOVED}, on the proxy's threads. */
    public final void onError(Consumer<String> observer) {
        dataProxyServers().forEach(proxyServer -> proxyServer.observeErrors(observer));
    }

    /** How many requests clients have sent towards data servers. */
    public final long requestCount() {
        return dataProxyServers().stream().mapToLong(ProxyServer::requestCount).sum();
    }

    /** How many connections to data servers are open. */
    public final int connectionCount() {
        return dataProxyServers().stream()
                .mapToInt(ProxyServer::connectionCount)
                .sum();
    }

    abstract List<ProxyServer> proxyServers();

    abstract List<ProxyServer> dataProxyServers();

    /** A trap springs once in each of these groups. */
    abstract List<List<ProxyServer>> trapGroups();

    private Trap set(Snare.Kind kind, Predicate<String> request) {
        return new Trap(trapGroups().stream()
                .map(group -> {
                    Snare snare = new Snare(kind, request);
                    group.forEach(proxyServer -> proxyServer.arm(snare));
                    return snare;
                })
                .toList());
    }
}
