package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockInfo;
import io.holdfast.LockOptions;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.TimerThread;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The client behind the API: it gives out locks, and ends everything in order. */
public final class Engine implements LockClient {
    private final ClientSettings settings;
    private final Context context;
    private final Lines lines;
    private final LockView.Entries viewEntries = new LockView.Entries();
    private final AtomicBoolean closing = new AtomicBoolean();

    Engine(LockBackend backend, ClientSettings settings, Scheduler scheduler, Executors executors) {
        this.settings = settings;
        Events events = new Events(settings.listeners(), executors.events());
        this.context = new Context(backend, scheduler, executors, events, new LostHolds());
        this.lines = new Lines(context);
    }

    public static LockClient start(LockBackend backend, ClientSettings settings) {
        return new Engine(backend, settings, TimerThread.start("timer"), Executors.pooled());
    }

    @Override
    public DistributedLock lock(String name) {
        return lock(name, settings.defaultOptions());
    }

    @Override
    public DistributedLock lock(String name, LockOptions options) {
        LockKey key = key(name);
        context.backend()
                .check(LockRequest.exclusive(
                        key, Objects.requireNonNull(options, "options").lease()));
        return new NamedLock(lines, viewEntries, key, options);
    }

    @Override
    public Optional<LockInfo> inspect(String name) {
        return Blocking.join(name, context.backend().inspect(key(name)));
    }

    @Override
    public boolean forceRelease(String name, long token) {
        return Blocking.join(name, context.backend().forceRelease(key(name), token));
    }

    @Override
    public void close() {
        if (!closing.compareAndSet(false, true)) {
            return;
        }
        CompletableFuture<Void> drained = lines.close();
        await(drained, Nanos.of(settings.closeGrace()));
        lines.evictHolders();
        // A release may linger for its holder's callbacks, and then takes up to a command timeout.
        await(drained, context.commandTimeoutNanos() * 5 / 4);
        context.backend().close();
        context.scheduler().close();
        context.executors().shutDown();
    }

    /** How many names are held, awaited or being released. */
    int namesInUse() {
        return lines.size();
    }

    private LockKey key(String name) {
        lines.ensureOpen();
        return new LockKey(settings.keyPrefix(), Checks.name(name));
    }

    private void await(CompletableFuture<Void> drained, long nanos) {
        if (drained.isDone() || nanos == 0) {
            return;
        }
        CompletableFuture<Void> timeUp = new CompletableFuture<>();
        Scheduler.Alarm alarm = context.scheduler().at(context.now() + nanos, () -> timeUp.complete(null));
        CompletableFuture.anyOf(drained, timeUp).join();
        alarm.cancel();
    }
}
