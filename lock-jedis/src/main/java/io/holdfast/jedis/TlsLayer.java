package io.holdfast.jedis;

import io.holdfast.Topology;
import io.holdfast.spi.RedisEndpoint;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Lays TLS over sockets, with a topology's trust and client certificate, and checks the host name. */
final class TlsLayer {
    /** Null for the JVM's, which is slow to load and so is left alone until a socket needs it. */
    private final @Nullable SSLSocketFactory own;

    TlsLayer(Topology topology) {
        own = topology.trustManagers().isEmpty() && topology.keyManagers().isEmpty() ? null : socketsFor(topology);
    }

    Socket over(Socket plain, RedisEndpoint endpoint) throws IOException {
        SSLSocketFactory factory = own != null ? own : (SSLSocketFactory) SSLSocketFactory.getDefault();
        SSLSocket socket = (SSLSocket) factory.createSocket(plain, endpoint.host(), endpoint.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private static SSLSocketFactory socketsFor(Topology topology) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    topology.keyManagers()
                            .map(KeyManagerFactory::getKeyManagers)
                            .orElse(null),
                    topology.trustManagers()
                            .map(TrustManagerFactory::getTrustManagers)
                            .orElse(null),
                    null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException unusable) {
            throw new IllegalArgumentException(
                    "TLS cannot be set up with these trust and key managers: " + unusable.getMessage(), unusable);
        }
    }
}
