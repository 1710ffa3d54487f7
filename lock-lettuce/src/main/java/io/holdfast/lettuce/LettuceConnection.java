package io.holdfast.lettuce;

import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.ErrorReplyException;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Stacks;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One Lettuce connection that does not reconnect. Its replies and messages arrive on the event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome is reported through the callback that is attached.
final class LettuceConnection implements ServerConnection {
    /** A stack overflow while a task is handed to an event loop can stop that loop for good, and no restart mends that. */
    private static final int NETTY_KILOBYTES = 8;

    private final OneShotClient client;
    private final RedisURI uri;

    /** Fails, with the reason, when the connection breaks or is closed. It never succeeds. */
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private volatile @Nullable StatefulRedisConnection<byte[], byte[]> connection;
    private volatile Consumer<@Nullable String> onAnswer = error -> {};

    /** Lettuce can drop commands that are written as the socket closes, so the last batch also hears of the end from here. */
    private volatile Consumer<Throwable> onEnd = reason -> {};

    LettuceConnection(OneShotClient client, RedisURI uri) {
        this.client = client;
        this.uri = uri;
        Futures.then(ended, never -> {}, reason -> onEnd.accept(reason));
    }

    @Override
    public void open(Purpose purpose) throws IOException {
        await(CompletableFuture.anyOf(client.connect(uri, purpose).thenAccept(this::adopt), ended));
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
        Stacks.require(NETTY_KILOBYTES);
        onEnd = replies::broken;
        List<BatchedCommand> batch = new ArrayList<>(commands.size());
        AtomicInteger answered = new AtomicInteger();
        for (Command command : commands) {
            batch.add(new BatchedCommand(command.name(), command.args(), replies, batch.size(), answered));
        }
        try {
            live().dispatch(batch);
        } catch (IOException | RuntimeException broken) {
            replies.broken(broken);
        }
    }

    @Override
    public void listen(String channel, Listener listener) throws IOException {
        var subscriber = subscriber();
        onAnswer = listener::answered;
        subscriber.addListener(new RedisPubSubAdapter<byte[], byte[]>() {
            @Override
            public void subscribed(byte[] name, long count) {
                notingErrors(() -> listener.subscribed(text(name)));
            }

            @Override
            public void ssubscribed(byte[] name, long count) {
                subscribed(name, count);
            }

            @Override
            public void message(byte[] name, byte[] content) {
                notingErrors(() -> listener.message(text(name), text(content)));
            }

            @Override
            public void smessage(byte[] name, byte[] content) {
                message(name, content);
            }
        });
        subscriber.async().subscribe(channel.getBytes(StandardCharsets.UTF_8)).whenComplete((done, failure) -> {
            if (failure != null) {
                ended.completeExceptionally(failure);
            }
        });
        await(ended);
    }

    @Override
    public void ping() {
        try {
            report(live().async().ping());
        } catch (IOException | RuntimeException broken) {
            close();
        }
    }

    @Override
    public void addChannel(String channel, boolean sharded) {
        byte[] name = channel.getBytes(StandardCharsets.UTF_8);
        try {
            var commands = subscriber().async();
            report(sharded ? commands.ssubscribe(name) : commands.subscribe(name));
        } catch (IOException | RuntimeException broken) {
            close();
        }
    }

    @Override
    public void close() {
        Stacks.require(NETTY_KILOBYTES);
        ended.completeExceptionally(new ClosedChannelException());
    }

    /** Also reached when the connection was closed while it connected, and then closes the connection at once. */
    private void adopt(StatefulRedisConnection<byte[], byte[]> opened) {
        connection = opened;
        opened.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
                close();
            }
        });
        ended.whenComplete((never, reason) -> client.disconnect(opened));
    }

    private StatefulRedisConnection<byte[], byte[]> live() throws ClosedChannelException {
        StatefulRedisConnection<byte[], byte[]> current = connection;
        if (current == null || ended.isDone()) {
            throw new ClosedChannelException();
        }
        return current;
    }

    private StatefulRedisPubSubConnection<byte[], byte[]> subscriber() throws ClosedChannelException {
        return (StatefulRedisPubSubConnection<byte[], byte[]>) live();
    }

    private void report(CompletionStage<?> answer) {
        answer.whenComplete(
                (reply, failure) -> notingErrors(() -> onAnswer.accept(failure == null ? null : failure.getMessage())));
    }

    /** Lettuce would swallow an Error, which may have left the listener's state half changed. */
    private static void notingErrors(Runnable callback) {
        try {
            callback.run();
        } catch (Error interrupted) {
            Errors.occurred = true;
            throw interrupted;
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static void await(CompletableFuture<?> future) throws IOException {
        try {
            future.get();
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
            throw new IOException(closing);
        } catch (ExecutionException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof RedisCommandExecutionException) {
                    throw new ErrorReplyException(String.valueOf(cause.getMessage()));
                }
            }
            throw new IOException(failure);
        }
    }
}
