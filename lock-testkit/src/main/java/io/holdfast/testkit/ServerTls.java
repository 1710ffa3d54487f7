package io.holdfast.testkit;

import io.holdfast.testkit.internal.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;

/** How servers speak TLS, to clients and to each other. They then speak nothing else. Immutable. */
public final class ServerTls {
    private final PrivateCa.Issued certificate;
    private final boolean clientCertificates;
    private final SSLContext ownClient;

    private ServerTls(PrivateCa.Issued certificate, boolean clientCertificates) {
        this.certificate = certificate;
        this.clientCertificates = clientCertificates;
        try {
            ownClient = SSLContext.getInstance("TLS");
            ownClient.init(
                    certificate.keyManagers().getKeyManagers(),
                    certificate.authority().trustManagers().getTrustManagers(),
                    null);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no TLS.", e);
        }
    }

    /** Servers show this certificate, and ask clients for none. */
    public static ServerTls presenting(PrivateCa.Issued certificate) {
        return new ServerTls(certificate, false);
    }

    /** Servers also refuse a client that has no certificate from the same authority. */
    public ServerTls requiringClientCertificates() {
        return new ServerTls(certificate, true);
    }

    /** Copies the files into a server's directory, which is all that a container sees. Returns lines of redis.conf. */
    List<String> install(Path directory, int port) throws IOException {
        Files.copy(certificate.pemFile(), directory.resolve("server.pem"));
        Files.copy(certificate.keyFile(), directory.resolve("server.key"));
        Files.copy(certificate.authority().pemFile(), directory.resolve("ca.pem"));
        return List.of(
                "port 0",
                "tls-port " + port,
                "tls-cert-file server.pem",
                "tls-key-file server.key",
                "tls-ca-cert-file ca.pem",
                "tls-auth-clients " + (clientCertificates ? "yes" : "no"),
                "tls-replication yes",
                "tls-cluster yes");
    }

    /** For the testkit's own connections. They check no host name, so that a test can give a server a wrong one. */
    Socket over(Socket plain) throws IOException {
        return ownClient.getSocketFactory().createSocket(plain, Loopback.HOST, plain.getPort(), true);
    }
}
