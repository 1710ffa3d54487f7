package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.internal.Poll;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrapTest extends ProxiedServer {
    private static final Predicate<String> SECOND = request -> request.equals("INCRBY b 2");
    private static final String[] PIPELINE = {"INCRBY a 1", "INCRBY b 2", "INCRBY c 3"};

    @Test
    void aHeldRequestKeepsBackOnlyItselfAndWhatFollows() throws IOException {
        Trap trap = proxy.holdRequest(SECOND);
        wire.send(PIPELINE);

        assertThat(trap.awaitSprung()).isEqualTo("INCRBY b 2");
        wire.expect(":1");
        wire.expectSilence();
        assertThat(server.call("EXISTS", "b", "c")).isEqualTo(0L);
        trap.release();
        wire.expect(":2", ":3");
    }

    @Test
    void aHeldRequestArrivesAfterItsClientHasGone() throws IOException {
        Trap trap = proxy.holdRequest(SECOND);
        wire.send(PIPELINE);
        trap.awaitSprung();
        wire.close();
        assertThat(server.call("GET", "b")).isNull();

        trap.release();
        await().atMost(Poll.PATIENCE).until(() -> "2".equals(server.call("GET", "b")));
    }

    @Test
    void aDroppedRequestNeverArrives() throws IOException {
        Trap trap = proxy.dropRequest(SECOND);
        wire.send(PIPELINE);

        wire.expect(":1");
        wire.expectSilence();
        trap.release();
        wire.expectClosed();
        assertThat(server.call("EXISTS", "b", "c")).isEqualTo(0L);
    }

    @Test
    void aDroppedRequestCanCloseItsConnection() throws IOException {
        proxy.dropRequestAndClose(SECOND);
        wire.send("INCRBY b 2");

        wire.expectClosed();
        assertThat(server.call("GET", "b")).isNull();
    }

    @Test
    void aHeldReplyFollowsARequestThatRan() throws IOException {
        Trap trap = proxy.holdReply(SECOND);
        wire.send(PIPELINE);
        trap.awaitSprung();

        assertThat(server.call("GET", "b")).isEqualTo("2");
        wire.expect(":1");
        wire.expectSilence();
        trap.release();
        wire.expect(":2", ":3");
    }

    @Test
    void noLaterReplyTakesThePlaceOfASwallowedOne() throws IOException {
        Trap trap = proxy.swallowReply(SECOND);
        wire.send(PIPELINE);
        trap.awaitSprung();

        assertThat(server.call("GET", "b")).isEqualTo("2");
        wire.expect(":1");
        wire.expectSilence();
        proxy.heal();
        wire.expectClosed();
    }

    @Test
    void aSwallowedReplyCanCloseItsConnectionOnce() throws IOException {
        proxy.swallowReplyAndClose(SECOND);
        wire.send(PIPELINE);
        wire.expect(":1");
        wire.expectClosed();

        try (Wire again = new Wire(proxy.port())) {
            again.send("INCRBY b 2");
            again.expect(":4");
        }
    }

    @Test
    void noScriptDoesNotSpendATrap() throws IOException {
        Trap trap = proxy.holdReply(request -> request.endsWith(" acquire"));
        wire.send("EVALSHA " + "0".repeat(40) + " 0 acquire");
        assertThat(wire.line()).startsWith("-NOSCRIPT");
        assertThat(trap.isSprung()).isFalse();

        wire.send("EVAL return(7) 0 acquire");
        assertThat(trap.awaitSprung()).startsWith("EVAL ");
        wire.expectSilence();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void findsItsReplyBehindNestedNilAndErrorReplies(int protocol) throws IOException {
        wire.speak(protocol);
        proxy.holdReply(SECOND);
        wire.send(
                "HSET h f *2\r\n:1",
                "HGETALL h",
                "GET absent",
                "LPOP absent 2",
                "ZINCRBY z 1.5 m",
                "SMEMBERS absent",
                "INCR h",
                "COMMAND INFO get set",
                "INFO cpu",
                "ECHO last",
                "INCRBY b 2");

        wire.linesUntil("last");
        wire.expectSilence();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void findsItsReplyAmongSubscriptionsAndMessages(int protocol) throws IOException {
        wire.speak(protocol);
        wire.send("SUBSCRIBE x y z");
        wire.linesUntil(":3");
        Trap gate = proxy.holdRequest(request -> request.equals("UNSUBSCRIBE"));
        Trap trap = proxy.holdReply(SECOND);
        wire.send("UNSUBSCRIBE", "SUBSCRIBE p q", "UNSUBSCRIBE p q", "ECHO last", "INCRBY b 2");
        gate.awaitSprung();
        // These arrive while five requests are unanswered.
        server.call("PUBLISH", "x", "one");
        server.call("PUBLISH", "y", "two");
        gate.release();

        assertThat(wire.linesUntil("last")).contains("one", "two");
        trap.awaitSprung();
        wire.expectSilence();
        trap.release();
        wire.expect(":2");
    }

    @Test
    void findsARequestThatComesByteByByte() throws IOException {
        Trap trap = proxy.holdReply(SECOND);
        for (byte each : RespConnection.encode("INCRBY", "b", 2)) {
            wire.write(new byte[] {each});
        }

        assertThat(trap.awaitSprung()).isEqualTo("INCRBY b 2");
    }

    @Test
    void inAnotherProtocolTheReplyIsWhatComesNext() throws IOException {
        Trap trap = proxy.holdReply(request -> request.contains("INCRBY b"));
        wire.write("INCRBY a 1\n".getBytes(UTF_8));
        wire.expect(":1");
        wire.write("INCRBY b 2\n".getBytes(UTF_8));
        trap.awaitSprung();

        wire.expectSilence();
        trap.release();
        wire.expect(":2");
    }

    @Test
    void aReleasedTrapIsDisarmed() throws IOException {
        Trap trap = proxy.dropRequest(SECOND);
        trap.release();
        wire.send(PIPELINE);

        wire.expect(":1", ":2", ":3");
        assertThatThrownBy(() -> trap.awaitSprung(Duration.ofMillis(1))).hasMessageContaining("0 of 1");
    }
}
