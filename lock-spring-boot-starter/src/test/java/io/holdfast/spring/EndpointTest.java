package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockPath;
import io.holdfast.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** The Actuator endpoint and the observations, in a web application. */
@Tag("full")
class EndpointTest {
    private static final String EXPOSED = "--management.endpoints.web.exposure.include=holdfast";

    private final HttpClient http = HttpClient.newHttpClient();

    @Test
    void isNotExposedByDefault() throws Exception {
        try (var app = start(App.REDIS)) {
            assertThat(send(app, "GET", "").statusCode()).isEqualTo(404);
            assertThat(app.getBeansOfType(HoldfastEndpoint.class)).isEmpty();
        }
    }

    @Test
    void showsHoldsAndHoldersWithinBoundsAndChangesNothing() throws Exception {
        try (RedisServer redis = RedisServer.start();
                var app = start(redis, EXPOSED, "--holdfast.close-grace=0", "--holdfast.recovery-grace=0")) {
            LockClient locks = app.getBean(LockClient.class);
            LockHandle path = locks.lock(LockPath.of("stock", "north")).acquire(SOON);
            for (int number = 0; number < 150; number++) {
                locks.lock("a/b, " + number).acquire(SOON);
            }
            redis.call("HSET", "lock:foreign", "f".repeat(100_000), "1");
            String thread = Thread.currentThread().getName();

            Map<String, Object> holds = get(app, "");
            assertThat(holds).containsEntry("count", 151);
            assertThat((List<?>) holds.get("oldest"))
                    .hasSize(100)
                    .first()
                    .asString()
                    .contains("name=stock/north", "token=" + path.token(), "thread=" + thread);
            await().atMost(SOON)
                    .untilAsserted(
                            () -> assertThat(get(app, "?name=stock/north").get("holder"))
                                    .asString()
                                    .contains("token=" + path.token(), "thread=" + thread, "mode=exclusive"));
            assertThat(get(app, "?name=a/b,%207")).containsEntry("held", true);
            assertThat(get(app, "?name=a//b")).containsEntry("held", false);
            assertThat(send(app, "GET", "?name=foreign").body()).contains("fff").hasSizeLessThan(1000);
            assertThat(send(app, "GET", "?name=" + "n".repeat(2000)).statusCode())
                    .isEqualTo(400);
            assertThat(send(app, "DELETE", "?name=stock/north").statusCode()).isEqualTo(405);
            assertThat(send(app, "POST", "?name=stock/north").statusCode()).isEqualTo(405);
            path.close();

            redis.close();
            assertThat(send(app, "GET", "?name=stock").statusCode()).isEqualTo(503);
            assertThat(get(app, "")).containsEntry("count", 150);
        }
    }

    @Test
    void showsHowManyPermitsASemaphoreHas() throws Exception {
        try (var app = start(App.REDIS, EXPOSED);
                LockHandle permit =
                        app.getBean(LockClient.class).semaphore("shown", 5).acquire(SOON)) {
            assertThat(get(app, "?name=" + permit.name()).get("holder"))
                    .asString()
                    .contains("mode=permit", "holders=1", "permits=5");
        }
    }

    @Test
    void lockedMethodRunsInTheScopeOfItsHold() {
        try (var app = start(App.REDIS)) {
            ObservationRegistry registry = app.getBean(ObservationRegistry.class);

            String current = app.getBean(Observed.class)
                    .run(() -> registry.getCurrentObservation().getContext().getName());

            assertThat(current).isEqualTo("holdfast.hold");
            assertThat(registry.getCurrentObservation()).isNull();
            assertThat(app.getBean(MeterRegistry.class)
                            .get("holdfast.hold")
                            .tag("outcome", "released")
                            .timer()
                            .count())
                    .isOne();
        }
    }

    private static ConfigurableApplicationContext start(RedisServer redis, String... more) {
        String withoutDatabase = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.matches("org.springframework.*\\.(DataSource|R2dbc|Integration)AutoConfiguration"))
                .collect(Collectors.joining(","));
        List<String> arguments = new ArrayList<>(List.of(
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--spring.main.banner-mode=off",
                "--spring.autoconfigure.exclude=" + withoutDatabase,
                "--spring.data.redis.url=" + redis.uri()));
        arguments.addAll(List.of(more));
        return SpringApplication.run(Web.class, arguments.toArray(String[]::new));
    }

    private Map<String, Object> get(ConfigurableApplicationContext app, String query) throws Exception {
        HttpResponse<String> response = send(app, "GET", query);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonParserFactory.getJsonParser().parseMap(response.body());
    }

    private HttpResponse<String> send(ConfigurableApplicationContext app, String method, String query)
            throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port")
                + "/actuator/holdfast" + query);
        return http.send(
                HttpRequest.newBuilder(uri)
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @EnableAutoConfiguration
    @Import(Observed.class)
    static class Web {}

    static class Observed {
        @Locked(name = "observed")
        String run(Supplier<String> work) {
            return work.get();
        }
    }
}
