package io.holdfast.lettuce;

import io.holdfast.internal.transport.connection.Tls;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;

/**
 * Applies the topology's TLS settings to each channel, and makes the handshake part of connecting. A Lettuce client that
 * sends nothing by itself would count as connected before it, and then lose the reason why a certificate was refused.
 */
final class TlsHandshake implements NettyCustomizer {
    private final Tls tls;

    TlsHandshake(Tls tls) {
        this.tls = tls;
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        ChannelHandlerContext ssl = channel.pipeline().context(SslHandler.class);
        if (ssl == null) {
            return;
        }
        SslHandler handler = (SslHandler) ssl.handler();
        tls.configure(handler.engine());
        channel.pipeline().addAfter(ssl.name(), null, new ChannelInboundHandlerAdapter() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // The listener reports both outcomes.
            public void channelActive(ChannelHandlerContext context) {
                handler.handshakeFuture().addListener(handshake -> {
                    if (handshake.isSuccess()) {
                        context.fireChannelActive();
                    } else {
                        context.fireExceptionCaught(handshake.cause());
                    }
                });
            }
        });
    }
}
