package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * A new certificate authority that nobody trusts unless told to. It needs {@code openssl} on the PATH. Its files are
 * removed on {@link #close}, or else when this JVM ends.
 */
public final class PrivateCa implements AutoCloseable {
    private static final String NEW_KEY =
            "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -pkeyopt ec_param_enc:named_curve -nodes";
    private static final String STORE_PASSWORD = "testkit";
    private static final String CONFIG = """
            [req]
            distinguished_name = subject
            [subject]
            [authority]
            basicConstraints = critical, CA:true
            keyUsage = critical, keyCertSign
            """;

    /**
     * A certificate that a server or a client can present.
     *
     * @param pemFile the certificate
     * @param keyFile its private key, as PEM without a password
     * @param keyManagers both, for a client in Java
     */
    public record Issued(PrivateCa authority, Path pemFile, Path keyFile, KeyManagerFactory keyManagers) {}

    private final Workspace workspace;
    private final TrustManagerFactory trustManagers;
    private int issued;

    private PrivateCa() throws IOException, GeneralSecurityException {
        workspace = new Workspace();
        Files.writeString(file("openssl.cnf"), CONFIG);
        openssl("req -x509 -config openssl.cnf -extensions authority -days 30 -sha256 " + NEW_KEY
                + " -keyout ca.key -out ca.pem -subj /CN="
                + workspace.directory().getFileName());
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(pemFile())) {
            store.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        trustManagers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trustManagers.init(store);
    }

    public static PrivateCa create() {
        return unchecked(PrivateCa::new);
    }

    /** The authority's own certificate, which a client must trust. */
    public Path pemFile() {
        return file("ca.pem");
    }

    /** Trust in this authority and no other. */
    public TrustManagerFactory trustManagers() {
        return trustManagers;
    }

    /** A certificate for {@code 127.0.0.1} and {@code localhost}. It serves as a client's too. */
    public Issued issue() {
        return issueFor(Loopback.HOST, "localhost");
    }

    /** A certificate for only these host names and IPv4 addresses. */
    public synchronized Issued issueFor(String... hosts) {
        String name = "issued-" + ++issued;
        String names = Stream.of(hosts)
                .map(host -> (host.matches("[\\d.]+") ? "IP:" : "DNS:") + host)
                .collect(Collectors.joining(", "));
        return unchecked(() -> {
            Files.writeString(file("names.cnf"), "subjectAltName = " + names + "\n");
            openssl("req -new -config openssl.cnf " + NEW_KEY + " -keyout " + name + ".key -out request -subj /CN="
                    + name);
            openssl("x509 -req -in request -CA ca.pem -CAkey ca.key -extfile names.cnf -days 30 -sha256 -set_serial "
                    + issued + " -out " + name + ".pem");
            openssl("pkcs12 -export -in " + name + ".pem -inkey " + name + ".key -out store -passout pass:"
                    + STORE_PASSWORD);
            KeyManagerFactory keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            char[] password = STORE_PASSWORD.toCharArray();
            keyManagers.init(KeyStore.getInstance(file("store").toFile(), password), password);
            return new Issued(this, file(name + ".pem"), file(name + ".key"), keyManagers);
        });
    }

    @Override
    public void close() {
        workspace.close();
    }

    private void openssl(String arguments) throws IOException {
        Process process = new ProcessBuilder(List.of(("openssl " + arguments).split(" ", -1)))
                .directory(workspace.directory().toFile())
                .redirectErrorStream(true)
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("openssl " + arguments + " failed:\n" + output);
        }
    }

    private Path file(String name) {
        return workspace.directory().resolve(name);
    }

    private static <T> T unchecked(Step<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw new UncheckedIOException("No certificate could be made with openssl: " + e.getMessage(), e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Java cannot read the certificate that openssl made.", e);
        }
    }

    private interface Step<T> {
        T run() throws IOException, GeneralSecurityException;
    }
}
