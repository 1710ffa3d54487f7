package io.holdfast.catalog.lessons;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.executors.CommandExecutor;

/**
 * Sends the commands of all threads over one connection, in batches. Most of what a bare command costs Redis is the
 * system calls that read and answer it, which a batch shares.
 */
final class PipelinedExecutor implements CommandExecutor {
    /** How long a batch waits for the callers of the last one, who would otherwise drift apart into small batches. */
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private record Call<T>(CommandObject<T> command, CompletableFuture<Response<T>> answered) {
        /** Returns what hands the caller its response, once the pipeline has read it. */
        Runnable appendTo(Pipeline pipeline) {
            Response<T> response = pipeline.appendCommand(command);
            return () -> answered.complete(response);
        }
    }

    private final BlockingQueue<Call<?>> queue = new LinkedBlockingQueue<>();
    private final Connection connection;
    private final Thread sender = new Thread(this::sendUntilClosed, "pipelined-sender");
    private volatile boolean closed;

    PipelinedExecutor(Connection connection) {
        this.connection = connection;
        sender.setDaemon(true);
        sender.start();
    }

    @Override
    public <T> T executeCommand(CommandObject<T> command) {
        Call<T> call = new Call<>(command, new CompletableFuture<>());
        queue.add(call);
        if (closed) {
            throw closedFailure();
        }
        try {
            return call.answered().join().get();
        } catch (CompletionException failure) {
            throw new JedisException(failure.getCause());
        }
    }

    private void sendUntilClosed() {
        List<Call<?>> batch = new ArrayList<>();
        int callers = 0;
        try {
            while (!closed) {
                fill(batch, callers);
                callers = send(batch);
                batch.clear();
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        queue.drainTo(batch);
        batch.forEach(call -> call.answered().completeExceptionally(closedFailure()));
    }

    private void fill(List<Call<?>> batch, int callers) throws InterruptedException {
        batch.add(queue.take());
        long end = System.nanoTime() + LINGER_NANOS;
        while (batch.size() < callers) {
            Call<?> call = queue.poll(end - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (call == null) {
                break;
            }
            batch.add(call);
        }
        queue.drainTo(batch);
    }

    /** Returns how many callers were waiting when the answers came. */
    private int send(List<Call<?>> batch) {
        try {
            Pipeline pipeline = new Pipeline(connection);
            List<Runnable> answers =
                    batch.stream().map(call -> call.appendTo(pipeline)).toList();
            pipeline.sync();
            int callers = batch.size() + queue.size();
            answers.forEach(Runnable::run);
            return callers;
        } catch (RuntimeException failure) {
            batch.forEach(call -> call.answered().completeExceptionally(failure));
            return 0;
        }
    }

    private static JedisException closedFailure() {
        return new JedisException("The client is closed.");
    }

    @Override
    public void close() {
        closed = true;
        sender.interrupt();
        connection.close();
    }
}
