package io.holdfast.testkit.internal;

import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.Proxy;
import java.net.Socket;

/** Plain blocking sockets, which unlike channels keep working on an interrupted thread. */
public final class Sockets {
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

    private Sockets() {}

    public static Socket connect(int port) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(Loopback.address(port), CONNECT_TIMEOUT_MILLIS);
            return socket;
        } catch (IOException e) {
            close(socket);
            throw e;
        }
    }

    public static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            System.getLogger(Sockets.class.getName()).log(Level.DEBUG, "A socket did not close cleanly", e);
        }
    }

    public static Thread serve(String threadName, Runnable loop) {
        Thread thread = new Thread(loop, "testkit-" + threadName);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
