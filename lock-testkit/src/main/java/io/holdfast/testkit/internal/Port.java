package io.holdfast.testkit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * A loopback TCP port that stays ours while nothing listens on it, so that a killed server or a cut proxy can come
 * back. The reservation is a UDP socket with the same number: testkits in other JVMs respect it, and the kernel drops
 * it however this JVM ends.
 */
public final class Port implements AutoCloseable {
    // Below the kernel's ephemeral range, and so is a cluster node's bus, 10,000 higher. Always five digits, which
    // lets SentinelRewriter swap one port for another without changing a length.
    private static final int FIRST = 12_000;
    private static final int LAST = 21_999;
    private static final int PICKS = 500;
    private static final int STARTS = 5;

    private final int number;
    private final DatagramSocket reservation;

    private Port(int number) throws IOException {
        this.number = number;
        this.reservation = new DatagramSocket(Loopback.address(number));
    }

    public static Port reserve() {
        for (int pick = 1; ; pick++) {
            try {
                return reserve(ThreadLocalRandom.current().nextInt(FIRST, LAST + 1));
            } catch (IOException e) {
                if (pick == PICKS) {
                    throw new UncheckedIOException("No loopback port from " + FIRST + " to " + LAST + " is free.", e);
                }
            }
        }
    }

    public static Port reserve(int number) throws IOException {
        Port port = new Port(number);
        // Bound but never listening, so that a copy in a process just being forked cannot block the real listener.
        try (Socket probe = new Socket(Proxy.NO_PROXY)) {
            probe.setReuseAddress(true);
            probe.bind(Loopback.address(number));
            return port;
        } catch (IOException e) {
            port.close();
            throw e;
        }
    }

    /** Runs {@code start} again if another program took one of its ports between the reservation and the bind. */
    public static <T> T retryingIfTaken(Supplier<T> start) {
        for (int attempt = 1; ; attempt++) {
            try {
                return start.get();
            } catch (TakenException e) {
                if (attempt == STARTS) {
                    throw e;
                }
            }
        }
    }

    public int number() {
        return number;
    }

    public ServerSocket listen() throws IOException {
        ServerSocket listener = new ServerSocket();
        try {
            listener.setReuseAddress(true);
            listener.bind(Loopback.address(number), 1024);
            return listener;
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    @Override
    public void close() {
        reservation.close();
    }

    public static final class TakenException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        public TakenException(int port) {
            super("Another program has taken port " + port + ".");
        }
    }
}
