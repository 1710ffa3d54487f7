package io.holdfast.redisson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.NodeException.Kind;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.spi.CallMode;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedissonNodeTest extends Rig {
    private static final String PASSWORD = "s3cret-word";

    @Test
    void keysAndArgumentsArriveByteForByte() {
        byte[] key = {'k', (byte) 0xFF, 0, '{', 'x', '}'};
        ScriptCall call = new ScriptCall(
                COUNT, List.of(key), List.of("zażółć ".getBytes(UTF_8)), 0, in(LONG), CallMode.MAY_BLOCK);

        assertThat(result(ownNode(server.uri(), LONG).run(call))).isEqualTo(new ScriptReply("zażółć 1", true));
        assertThat(server.call("GET", key)).isEqualTo("1");
    }

    @Test
    void burstSurvivesAFlushedScriptAndOneBadKeySpoilsNoAck() {
        RedisServer replica = closeLater(RedisServer.start());
        server.call("CONFIG", "SET", "repl-diskless-sync-delay", "0");
        replica.call("REPLICAOF", "127.0.0.1", server.port());
        RedissonNode node = ownNode(proxy.uri(), LONG);
        soon().until(() -> result(count(node, "warm", 1, BRIEF)).acknowledged());
        server.call("HSET", "key-500", "of", "another type");
        server.call("SCRIPT", "FLUSH");
        server.call("CONFIG", "RESETSTAT");

        proxy.freeze();
        List<CompletableFuture<ScriptReply>> calls = IntStream.range(0, 2000)
                .mapToObj(number -> count(node, "key-" + number, 1, LONG))
                .toList();
        proxy.thaw();

        assertThat(failure(calls.get(500))).hasMessageStartingWith("WRONGTYPE");
        assertThat(calls.stream().filter(call -> call != calls.get(500)).map(Rig::result))
                .allMatch(ScriptReply::acknowledged);
        assertThat(replica.callLong("DBSIZE")).isEqualTo(2001);
        assertThat(server.commandCalls().get("wait")).isLessThan(50);
    }

    @Test
    void missingAcksAreAnAnswerAndDelayNoOtherCall() {
        RedissonNode node = warmNode(LONG);
        List<CompletableFuture<ScriptReply>> waiting = IntStream.range(0, 10)
                .mapToObj(number -> count(node, "acked", 2, LONG.multipliedBy(2)))
                .toList();

        assertThat(result(count(node, "plain")).text()).isEqualTo("1");
        assertThat(result(count(node, "brief", 1, BRIEF.multipliedBy(2)))).isEqualTo(new ScriptReply("1", false));
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void lostReplyLeavesDoubtAtOnceAndIsNotReplayed() {
        RedissonNode node = warmNode(LONG);
        proxy.swallowReplyAndClose(request -> request.endsWith(" once"));

        assertThat(failure(count(node, "once")).kind()).isEqualTo(Kind.CONNECTION_LOST);
        assertThat(server.call("GET", "once")).isEqualTo("1");
    }

    @Test
    void suppliedClientDoesNotReplayEither() {
        RedissonNode node = nodeOn(application(
                proxy.uri(),
                config -> config.useSingleServer()
                        .setReconnectionDelay(attempt -> Duration.ZERO)
                        .setRetryDelay(attempt -> Duration.ofMillis(20))
                        .setTimeout(1000)));
        result(count(node, "warm"));
        proxy.swallowReplyAndClose(request -> request.endsWith(" once"));

        assertThat(failure(count(node, "once", 0, BRIEF.multipliedBy(2))).leavesDoubt())
                .isTrue();
        assertThat(server.call("GET", "once")).isEqualTo("1");
    }

    @Test
    void connectionThatWentSilentIsReplaced() {
        RedissonNode node = warmNode(BRIEF);
        proxy.swallowReply(request -> request.endsWith(" lost"));

        assertThat(failure(count(node, "lost")).leavesDoubt()).isTrue();
        assertThat(result(count(node, "lost")).text()).isEqualTo("2");
    }

    @Test
    void callThatExpiresInTheQueueIsNeverSent() {
        RedissonNode node = warmNode(LONG);
        proxy.freeze();
        List<CompletableFuture<ScriptReply>> ahead =
                IntStream.range(0, 10).mapToObj(number -> count(node, "ahead")).toList();

        assertThat(failure(count(node, "late", 0, Duration.ofMillis(200))).kind())
                .isEqualTo(Kind.NOT_SENT);
        proxy.thaw();
        ahead.forEach(Rig::result);
        assertThat(result(count(node, "late")).text()).isEqualTo("1");
    }

    @Test
    void deadServerFailsCallsUnsentAtTheStartAndLater() {
        server.kill();
        RedissonNode node = ownNode(server.uri(), LONG);
        for (int outage = 0; outage < 2; outage++) {
            soon().until(() -> failure(count(node, "a")).kind() == Kind.NOT_SENT);
            assertThat(failure(count(node, "a"))).hasMessageContaining("127.0.0.1:" + server.port());

            server.restart();
            soon().ignoreExceptions().until(() -> result(count(node, "a")).acknowledged());
            server.kill();
        }
    }

    @Test
    void refusalsStartWithTheServersWordsAndShowNoPassword() {
        RedissonNode node = warmNode(LONG);
        server.call("CONFIG", "SET", "min-replicas-to-write", "1");
        assertRefused(count(node, "a", 1, BRIEF.multipliedBy(2)), "NOREPLICAS");
        server.call("CONFIG", "SET", "min-replicas-to-write", "0", "maxmemory", "1");
        assertRefused(count(node, "a"), "OOM command not allowed");

        server.call("ACL", "SETUSER", "default", "resetpass", ">right");
        assertRefused(count(ownNode(server.uri("default", PASSWORD), LONG), "a"), "WRONGPASS");
        assertRefused(count(ownNode(server.uri(), LONG), "a"), "NOAUTH");
        assertRefused(count(ownNode(server.uri("default", "right") + "/99", LONG), "a"), "ERR DB index");
    }

    @Test
    void subscriptionIsConfirmedAgainAfterABreak() {
        List<String> heard = new CopyOnWriteArrayList<>();
        warmNode(LONG).subscribe("news", new RedisNode.Subscriber() {
            @Override
            public void subscribed() {
                heard.add("on");
            }

            @Override
            public void message(String text) {
                heard.add(text);
            }
        });

        for (String text : List.of("première", "second")) {
            soon().until(() ->
                    heard.contains("on") && server.callLong("PUBLISH", "news", text) > 0 && heard.contains(text));
            proxy.dropConnections();
        }

        assertThat(heard).containsSubsequence("on", "première", "on", "second");
    }

    @Test
    void closeFailsWhatIsUnansweredAndHangsUp() {
        RedissonNode node = warmNode(LONG);
        Trap held = proxy.holdReply(request -> request.endsWith(" held"));
        CompletableFuture<ScriptReply> call = count(node, "held");
        held.awaitSprung();

        node.close();

        assertThat(call).isDone();
        assertThat(failure(call).kind()).isEqualTo(Kind.CONNECTION_LOST);
        assertThat(failure(count(node, "after")).kind()).isEqualTo(Kind.NOT_SENT);
        held.release();
        soon().until(() -> proxy.connectionCount() == 0);
    }

    private RedissonNode warmNode(Duration commandTimeout) {
        RedissonNode node = ownNode(proxy.uri(), commandTimeout);
        soon().ignoreExceptions().until(() -> result(count(node, "warm")).acknowledged());
        return node;
    }

    private static void assertRefused(CompletableFuture<?> call, String error) {
        assertThat(failure(call))
                .hasMessageStartingWith(error)
                .hasMessageNotContaining(PASSWORD)
                .hasNoCause()
                .returns(Kind.REFUSED, NodeException::kind);
    }
}
