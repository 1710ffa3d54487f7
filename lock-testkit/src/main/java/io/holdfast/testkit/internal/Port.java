package io.holdfast.testkit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A loopback TCP port that stays ours while nothing listens on it, so that a killed server or a cut proxy can come
 * back. The reservation is a UDP socket with the same number: testkits in other JVMs respect it, and the kernel drops
 * it however this JVM ends.
 */
public final class Port implements AutoCloseable {
    /** How far above a cluster node's port its bus lies. Redis 6.2 has no setting for that. */
    public static final int BUS_OFFSET = 10_000;

    // Below the kernel's ephemeral range, and so is a cluster node's bus. Always five digits, which
    // lets AddressRewriter swap one port for another without changing a length.
    private static final int FIRST = 12_000;
    private static final int LAST = 21_999;
    private static final int PICKS = 500;
    private static final int STARTS = 5;

    private final int number;
    private final DatagramSocket reservation;
    private @Nullable Port bus;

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

    /** A port for a cluster node, whose bus port is reserved with it. */
    public static Port reserveWithBus() {
        for (int pick = 1; ; pick++) {
            Port port = reserve();
            try {
                port.bus = reserve(port.number + BUS_OFFSET);
                return port;
            } catch (IOException e) {
                port.close();
                if (pick == PICKS) {
                    throw new UncheckedIOException("No loopback port for a cluster bus is free.", e);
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
        if (bus != null) {
            bus.close();
        }
    }

    public static final class TakenException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        public TakenException(int port) {
            super("Another program has taken port " + port + ".");
        }
    }
}
