package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.internal.Poll;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FaultProxyTest extends ProxiedServer {
    @Test
    void aDelayAppliesEachWay() throws IOException {
        proxy.delay(Duration.ofMillis(50));
        long start = System.nanoTime();
        wire.send("PING");
        wire.expect("+PONG");

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
    }

    @Test
    void aDelayedRequestDoesNotStopTheNextFromSettingOut() throws IOException {
        proxy.delay(Duration.ofHours(1));
        for (int sent = 1; sent <= 3; sent++) {
            long expected = proxy.requestCount() + 1;
            wire.send("INCR n");
            await().atMost(Poll.PATIENCE).until(() -> proxy.requestCount() == expected);
        }

        assertThat(server.call("GET", "n")).isNull();
    }

    @Test
    void orderSurvivesTheEndOfADelay() throws IOException {
        proxy.delay(Duration.ofMillis(300));
        wire.send("ECHO first");
        await().atMost(Poll.PATIENCE).until(() -> proxy.requestCount() == 2);
        proxy.heal();
        wire.send("ECHO second");

        wire.expect("$5", "first", "$6", "second");
    }

    @Test
    void aFreezeHoldsOldAndNewConnectionsAndLosesNothing() throws IOException {
        proxy.freeze();
        try (Wire late = new Wire(proxy.port())) {
            wire.send("INCR a");
            late.send("INCR b");
            wire.expectSilence();
            assertThat(server.call("DBSIZE")).isEqualTo(0L);

            proxy.thaw();
            wire.expect(":1");
            late.expect(":1");
        }
    }

    @Test
    void aCutClosesAndRefusesUntilHealed() throws IOException {
        proxy.cut();
        wire.expectClosed();
        assertThatThrownBy(() -> new Wire(proxy.port())).isInstanceOf(ConnectException.class);

        proxy.heal();
        try (Wire again = new Wire(proxy.port())) {
            again.send("PING");
            again.expect("+PONG");
        }
    }

    @Test
    void droppedConnectionsLoseWhatWasHeld() throws IOException {
        proxy.freeze();
        wire.send("INCR n");
        proxy.dropConnections();
        proxy.thaw();

        wire.expectClosed();
        try (Wire again = new Wire(proxy.port())) {
            again.send("INCR n");
            again.expect(":1");
        }
    }

    @Test
    void aDeadServerShowsAsClosedConnections() throws IOException {
        server.kill();

        wire.expectClosed();
        try (Wire again = new Wire(proxy.port())) {
            again.expectClosed();
        }
        await().atMost(Poll.PATIENCE).until(() -> proxy.connectionCount() == 0);
    }

    @Test
    void silencingSubscribersSparesOtherConnections() throws IOException {
        try (Wire subscriber = new Wire(proxy.port())) {
            subscriber.send("SUBSCRIBE news");
            subscriber.linesUntil(":1");
            proxy.silenceSubscribers();

            wire.send("PUBLISH news hello");
            wire.expect(":1");
            subscriber.expectSilence();

            proxy.heal();
            assertThat(subscriber.linesUntil("hello")).contains("message");
        }
    }

    @Test
    void anObserverSeesRequestsWithoutScriptBodies() throws IOException {
        List<String> seen = new CopyOnWriteArrayList<>();
        proxy.onRequest(seen::add);
        wire.send("SET k Grüße", "EVAL return(1) 0 acquire");
        wire.expect("+OK", ":1");

        String digest = (String) server.call("SCRIPT", "LOAD", "return(1)");
        assertThat(seen).containsExactly("SET k Grüße", "EVAL " + digest + " 0 acquire");
    }

    @Test
    void largeValuesPassUnchanged() throws IOException {
        String value = "*3$".repeat(400_000);
        wire.send("SET k " + value, "GET k");

        wire.expect("+OK", "$" + value.length(), value);
    }

    @Test
    void whatIsNotRespPassesToo() throws IOException {
        wire.write("ECHO inline\n".getBytes(UTF_8));

        wire.expect("$6", "inline");
    }
}
