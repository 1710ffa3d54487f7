package io.holdfast.testkit.internal;

import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/** Addresses on the only interface that the testkit listens on or connects to. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    @SuppressWarnings("AddressSelection") // A literal, and the one that the servers bind; the JVM may prefer ::1.
    public static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    public static String uri(int port) {
        return "redis://" + HOST + ":" + port;
    }

    public static String uri(int port, String user, String password) {
        return "redis://" + escape(user) + ":" + escape(password) + "@" + HOST + ":" + port;
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
