package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.ErrorReplyException;
import io.holdfast.internal.transport.connection.Reply;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Stacks;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.ErrorRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.IntegerRedisMessage;
import io.netty.handler.codec.redis.RedisArrayAggregator;
import io.netty.handler.codec.redis.RedisBulkStringAggregator;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnection;
import org.redisson.config.CommandMapper;

/**
 * One connection that Redisson opens and logs in. Its handlers, which would reconnect and send commands again, then give
 * way to Netty's plain codec. Replies and messages arrive on the event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel reports its failures by closing.
final class RedissonConnection implements ServerConnection {
    /** A stack overflow while a task is handed to an event loop can stop that loop for good, and no restart mends that. */
    private static final int NETTY_KILOBYTES = 8;

    private final String address;
    private final Supplier<CompletableFuture<RedisClient>> clients;
    /** Fails, with the reason, when the connection breaks or is closed. It never succeeds. */
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private volatile CommandMapper names = CommandMapper.direct();
    private volatile @Nullable Channel channel;
    private volatile Consumer<Reply> onReply = reply -> {};
    private volatile Consumer<Throwable> onEnd = reason -> {};

    RedissonConnection(String address, Supplier<CompletableFuture<RedisClient>> clients) {
        this.address = address;
        this.clients = clients;
        Futures.then(ended, never -> {}, reason -> onEnd.accept(reason));
    }

    @Override
    public void open(Purpose purpose) throws IOException {
        CompletableFuture<Void> adopted = clients.get().thenCompose(client -> {
            names = client.getConfig().getCommandMapper();
            return client.connectAsync()
                    .thenCompose(connection -> CompletableFuture.runAsync(
                            () -> adopt(connection), connection.getChannel().eventLoop()));
        });
        await(CompletableFuture.anyOf(adopted, ended));
    }

    @Override
    public boolean isOpen() {
        return !ended.isDone();
    }

    @Override
    public boolean blocks() {
        return false;
    }

    @Override
    public void send(List<Command> commands, Replies replies) {
        onReply = replies::reply;
        onEnd = replies::broken;
        if (ended.isDone()) {
            replies.broken(new ClosedChannelException());
        } else {
            write(commands);
        }
    }

    @Override
    public void listen(String name, Listener listener) throws IOException {
        AtomicBoolean first = new AtomicBoolean(true);
        onReply = reply -> {
            if (first.getAndSet(false) && reply.error() != null) {
                ended.completeExceptionally(new ErrorReplyException(reply.error()));
            } else {
                listener.dispatch(reply);
            }
        };
        addChannel(name, false);
        await(ended);
    }

    @Override
    public void ping() {
        write(List.of(Command.of("PING")));
    }

    @Override
    public void addChannel(String name, boolean sharded) {
        write(List.of(Command.of(sharded ? "SSUBSCRIBE" : "SUBSCRIBE", name)));
    }

    @Override
    public void close() {
        Stacks.require(NETTY_KILOBYTES);
        ended.completeExceptionally(new ClosedChannelException());
    }

    /** Also reached when the connection was closed while it connected, and then closes the channel at once. */
    private void adopt(RedisConnection redissons) {
        Channel opened = redissons.getChannel();
        ChannelPipeline pipeline = opened.pipeline();
        pipeline.toMap().values().stream()
                .filter(handler -> handler.getClass().getName().startsWith("org.redisson."))
                .forEach(pipeline::remove);
        pipeline.addLast(
                new RedisEncoder(),
                new RedisDecoder(),
                new RedisBulkStringAggregator(),
                new RedisArrayAggregator(),
                new Reader());
        channel = opened;
        opened.closeFuture().addListener(closed -> close());
        // If the server has hung up already, Redisson has seen that, and reconnects for ever unless its own object is
        // closed.
        Futures.always(ended, redissons::closeAsync);
    }

    /** One task for the event loop, which would otherwise be woken for each command. */
    private void write(List<Command> commands) {
        Stacks.require(NETTY_KILOBYTES);
        Channel open = Objects.requireNonNull(channel);
        try {
            open.eventLoop().execute(() -> {
                commands.forEach(command -> open.write(encode(command), open.voidPromise()));
                open.flush();
            });
        } catch (RuntimeException shutDown) {
            ended.completeExceptionally(shutDown);
        }
    }

    private RedisMessage encode(Command command) {
        return new ArrayRedisMessage(Stream.concat(
                        Stream.of(names.map(command.name()).getBytes(StandardCharsets.UTF_8)), command.args().stream())
                .<RedisMessage>map(word -> new FullBulkStringRedisMessage(Unpooled.wrappedBuffer(word)))
                .toList());
    }

    private void await(CompletableFuture<?> future) throws IOException {
        try {
            future.get();
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
            throw new IOException(closing);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof IOException own) {
                throw own;
            }
            NodeException known = failure.getCause() instanceof NodeException sorted
                    ? sorted
                    : RedissonFailures.ofOpening(address, failure);
            String message = String.valueOf(known.getMessage());
            throw known.kind() == NodeException.Kind.REFUSED
                    ? new ErrorReplyException(message)
                    : new IOException(message);
        }
    }

    private final class Reader extends SimpleChannelInboundHandler<RedisMessage> {
        /** Stays set if a reply was not taken in, since each later one would then be given to the wrong command. */
        private boolean outOfStep;

        @Override
        protected void channelRead0(ChannelHandlerContext context, RedisMessage message) {
            if (outOfStep || ended.isDone()) {
                return;
            }
            outOfStep = true;

            onReply.accept(
                    message instanceof ErrorRedisMessage error
                            ? Reply.ofError(error.content())
                            : Reply.of(valueOf(message)));
            outOfStep = false;
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            outOfStep = true;
            if (cause instanceof Error) {
                Errors.occurred = true;
            }
            ended.completeExceptionally(cause);
        }

        private static @Nullable Object valueOf(RedisMessage message) {
            if (message instanceof FullBulkStringRedisMessage text && !text.isNull()) {
                return ByteBufUtil.getBytes(text.content());
            }
            if (message instanceof SimpleStringRedisMessage text) {
                return text.content().getBytes(StandardCharsets.UTF_8);
            }
            if (message instanceof ArrayRedisMessage array && !array.isNull()) {
                return array.children().stream().map(Reader::valueOf).toList();
            }
            return message instanceof IntegerRedisMessage number ? number.value() : null;
        }
    }
}
