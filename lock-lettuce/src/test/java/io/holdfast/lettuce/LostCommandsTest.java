package io.holdfast.lettuce;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.Reply;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.testkit.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Lettuce can drop a command that is written just as its socket closes, and then never completes it. Here it drops them all. */
class LostCommandsTest implements NettyCustomizer {
    private static final Duration SOON = Duration.ofSeconds(20);

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final ClientResources resources =
            ClientResources.builder().nettyCustomizer(this).build();
    private final OneShotClient client = new OneShotClient(resources, ClientOptions.create());
    private final ServerConnection connection = new LettuceConnection(client, RedisURI.create(redis.uri()));
    private final CompletableFuture<Throwable> broken = new CompletableFuture<>();

    @Override
    public void afterChannelInitialized(Channel channel) {
        channel.pipeline().addLast(new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                if (!(message instanceof BatchedCommand)) {
                    context.write(message, promise);
                }
            }
        });
    }

    @BeforeEach
    void sendACommand() throws IOException {
        connection.open(ServerConnection.Purpose.COMMANDS);
        connection.send(List.of(Command.of("PING")), new ServerConnection.Replies() {
            @Override
            public void reply(Reply reply) {
                broken.completeExceptionally(new AssertionError("The command was not dropped."));
            }

            @Override
            public void broken(Throwable cause) {
                broken.complete(cause);
            }
        });
    }

    @AfterEach
    void shutDown() {
        connection.close();
        client.shutDown().join();
        resources.shutdown().syncUninterruptibly();
    }

    @Test
    void senderHearsThatTheServerHasHungUp() {
        redis.kill();

        assertThat(broken).succeedsWithin(SOON);
    }

    @Test
    void senderHearsThatTheConnectionWasClosed() {
        connection.close();

        assertThat(broken).succeedsWithin(SOON);
    }
}
