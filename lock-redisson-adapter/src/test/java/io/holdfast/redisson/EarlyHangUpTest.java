package io.holdfast.redisson;

import io.holdfast.internal.transport.connection.ServerConnection;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.redisson.client.DefaultNettyHook;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;

/** A proxy before a dead server accepts and hangs up, which can be before the adapter has taken the connection from Redisson. */
class EarlyHangUpTest extends Rig {
    private final CompletableFuture<Channel> first = new CompletableFuture<>();

    @Test
    void redissonIsToldNotToReconnect() {
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        closeLater(loop::shutdownGracefully);
        RedisClient client = RedisClient.create(new RedisClientConfig()
                .setAddress(server.uri())
                .setGroup(loop)
                .setResolverGroup(DefaultAddressResolverGroup.INSTANCE)
                .setSocketChannelClass(NioSocketChannel.class)
                .setNettyHook(new HangUpOnce()));
        closeLater(client::shutdown);
        ServerConnection connection =
                new RedissonConnection(server.uri(), () -> CompletableFuture.completedFuture(client));

        try {
            connection.open(ServerConnection.Purpose.COMMANDS);
        } catch (IOException noticedAlready) {
            connection.close();
        }

        soon().until(() ->
                RedisConnection.<RedisConnection>getFrom(first.join()).isClosed());
    }

    private final class HangUpOnce extends DefaultNettyHook {
        @Override
        public void afterChannelInitialization(Channel channel) {
            if (first.complete(channel)) {
                channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelActive(ChannelHandlerContext context) {
                        context.close();
                    }
                });
            }
        }
    }
}
