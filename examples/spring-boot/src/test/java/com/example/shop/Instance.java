package com.example.shop;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The shop's jar in a process of its own. Its output goes to a log in the folder target. */
final class Instance implements AutoCloseable {
    static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";

    private final HttpClient http = HttpClient.newHttpClient();
    private final Process process;
    private final int port;

    Instance(String name, String database, boolean createsTables) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-jar",
                        "target/shop.jar",
                        "--server.port=" + port,
                        "--spring.datasource.url=" + database,
                        "--spring.sql.init.mode=" + (createsTables ? "always" : "never"))
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", name + ".log").toFile())
                .start();
    }

    void awaitStart() {
        await().atMost(Duration.ofMinutes(3))
                .ignoreExceptions()
                .failFast("See the logs in target.", () -> !process.isAlive())
                .until(() -> get("/actuator/health").contains("UP"));
    }

    long pid() {
        return process.pid();
    }

    String get(String path) throws IOException, InterruptedException {
        return http.send(request(path).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    CompletableFuture<HttpResponse<String>> post(String path) {
        return http.sendAsync(
                request(path)
                        .header("traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-01")
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofMinutes(1));
    }
}
