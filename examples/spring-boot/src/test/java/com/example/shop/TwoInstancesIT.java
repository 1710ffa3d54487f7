package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Two processes of the shop on one database, and on the Redis that REDIS_URL names. */
class TwoInstancesIT {
    private static final Duration SOON = Duration.ofSeconds(20);

    private JdbcClient sql;
    private List<Instance> shops;

    @Test
    void twoInstancesBehaveAsOneShop() throws Exception {
        assertThat(System.getenv("REDIS_URL")).as("The variable REDIS_URL").isNotBlank();
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Server h2 = Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
        String database = "jdbc:h2:tcp://127.0.0.1:" + h2.getPort() + "/mem:shop;DB_CLOSE_DELAY=-1";
        sql = JdbcClient.create(new DriverManagerDataSource(database));
        try (Instance first = new Instance("first", database, true)) {
            first.awaitStart();
            try (Instance second = new Instance("second", database, false)) {
                second.awaitStart();
                shops = List.of(first, second);

                eachUnitIsSoldOnce();
                atMostThreePaymentsRanAtOnce();
                noPriceRiseIsLostAndTheEndpointShowsTheHoldersTrace();
                eachReportIsWrittenOnce();
                anotherInstanceShipsOnceTheLeaderHasStopped(first, second);
            }
        } finally {
            h2.stop();
        }
    }

    private void eachUnitIsSoldOnce() {
        List<Integer> statuses = postToBoth(50, buyer -> "/products/teapot/orders?buyer=" + buyer).stream()
                .map(response -> response.join().statusCode())
                .toList();

        assertThat(statuses)
                .containsOnly(200, 409)
                .filteredOn(status -> status == 200)
                .hasSize(20);
        assertThat(number("select count(distinct unit) from sale")).isEqualTo(20);
    }

    private void atMostThreePaymentsRanAtOnce() {
        assertThat(
                        number(
                                "select max((select count(*) from payment other where other.began <= p.began and other.ended > p.began)) from payment p"))
                .isEqualTo(3);
    }

    private void noPriceRiseIsLostAndTheEndpointShowsTheHoldersTrace() {
        List<CompletableFuture<HttpResponse<String>>> rises = postToBoth(4, rise -> "/products/mug/price?by=10");

        await().atMost(SOON)
                .untilAsserted(() -> assertThat(shops.get(0).get("/actuator/holdfast?name=price:mug"))
                        .contains("\"thread\":\"http-", Instance.TRACE_ID));
        assertThat(rises).map(response -> response.join().body()).containsExactlyInAnyOrder("910", "920", "930", "940");
    }

    private void eachReportIsWrittenOnce() {
        long before = number("select count(*) from report");

        await().atMost(SOON).until(() -> number("select count(*) from report") > before);
        assertThat(sql.sql("select written_at / 5000 from report")
                        .query(Long.class)
                        .list())
                .doesNotHaveDuplicates();
    }

    private void anotherInstanceShipsOnceTheLeaderHasStopped(Instance leader, Instance successor) throws Exception {
        assertThat(successor.get("/actuator/holdfast?name=shipping")).contains("\"process\":\"" + leader.pid() + "@");
        assertThat(number("select count(distinct shipped_by) from sale")).isOne();

        leader.stop();
        assertThat(successor.post("/products/mug/orders?buyer=ann").join().statusCode())
                .isEqualTo(200);

        await().atMost(SOON).until(() -> number("select count(*) from sale where shipped_by is null") == 0);
        assertThat(number("select shipped_by from sale where sku = 'mug'"))
                .isGreaterThan(number("select max(shipped_by) from sale where sku = 'teapot'"));
    }

    private List<CompletableFuture<HttpResponse<String>>> postToBoth(int requests, IntFunction<String> path) {
        return IntStream.range(0, requests)
                .mapToObj(number -> shops.get(number % 2).post(path.apply(number)))
                .toList();
    }

    private long number(String query) {
        return sql.sql(query).query(Long.class).single();
    }
}
