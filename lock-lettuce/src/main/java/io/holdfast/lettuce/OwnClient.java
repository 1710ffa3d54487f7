package io.holdfast.lettuce;

import io.holdfast.internal.transport.connection.Tls;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Futures;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * The client and threads of a backend that connects by itself. One event loop serves all its nodes, so a Redlock's
 * requests to every master cost one wake-up. An {@link Error} can end a Netty loop for good, and the client and its
 * threads are then replaced.
 */
final class OwnClient {
    private final Tls tls;
    private final ClientOptions options;
    private Running running;

    OwnClient(Tls tls, ClientOptions options) {
        this.tls = tls;
        this.options = options;
        this.running = new Running();
    }

    synchronized OneShotClient get() {
        if (running.lostAThread && !running.stopping) {
            Running broken = running;
            running = new Running();
            broken.shutDown();
        }
        return running.client;
    }

    /** Returns without waiting for the threads to end. */
    synchronized void shutDown() {
        running.shutDown();
    }

    private final class Running {
        private final EventLoopGroupProvider eventLoop = new DefaultEventLoopGroupProvider(1, this::threads);
        private final ClientResources resources = ClientResources.builder()
                .threadFactoryProvider(this::threads)
                .eventLoopGroupProvider(eventLoop)
                .computationThreadPoolSize(2)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new TlsHandshake(tls))
                .build();
        private final OneShotClient client = new OneShotClient(resources, options);
        private volatile boolean stopping;
        private volatile boolean lostAThread;

        void shutDown() {
            stopping = true;
            if (lostAThread) {
                // The connections cannot be closed without their loop.
                endThreads();
            } else {
                Futures.always(client.shutDown(), this::endThreads);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // They are daemons, so nothing has to follow.
        private void endThreads() {
            eventLoop.shutdown(0, 1, TimeUnit.SECONDS);
            resources.shutdown(0, 1, TimeUnit.SECONDS);
        }

        /** Netty's own kind of thread, because its buffer caches are slow on any other. */
        private ThreadFactory threads(String pool) {
            ThreadFactory netty = new DefaultThreadFactory("holdfast-" + pool, true);
            return loop -> netty.newThread(() -> {
                try {
                    loop.run();
                } finally {
                    if (!stopping) {
                        lostAThread = true;
                        Errors.occurred = true;
                    }
                }
            });
        }
    }
}
