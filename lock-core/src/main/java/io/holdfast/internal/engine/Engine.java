package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.HoldInfo;
import io.holdfast.LockClient;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Preload;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.TimerThread;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The client behind the API: it gives out locks, and ends everything in order. */
public final class Engine implements LockClient {
    /** How long a closing client waits for a holder that it has told by a callback. */
    private static final long TOLD_HOLDERS_NANOS = 500 * Nanos.MILLISECOND;

    private final ClientSettings settings;
    private final EngineContext context;
    private final KeyTable table;
    private final Supervisor supervisor;
    private final LockView.Entries viewEntries = new LockView.Entries();
    private final AtomicBoolean closing = new AtomicBoolean();

    Engine(LockBackend backend, ClientSettings settings, Scheduler scheduler, CallbackExecutors executors) {
        this.settings = settings;
        EventPublisher events = new EventPublisher(settings.listeners(), executors.events());
        this.context = new EngineContext(
                backend,
                scheduler,
                executors,
                events,
                new LostHolds(),
                new OpenCalls(),
                new SuspendDetector(scheduler),
                new RequestWindow(scheduler),
                new RequestWindow(scheduler),
                new RequestWindow(scheduler),
                settings.adaptRequest(),
                settings.tracing(),
                new AtomicBoolean());
        this.table = new KeyTable(context);
        this.supervisor = new Supervisor(context, table);
        scheduler.poll(supervisor::poll);
    }

    public static LockClient start(LockBackend backend, ClientSettings settings) {
        Preload.from(Engine.class);
        Preload.from(backend.getClass());
        // A class whose first use meets a full stack or heap stays unusable, so the source of trace ids is used once
        // here.
        settings.tracing().traceId();
        Engine engine = new Engine(backend, settings, TimerThread.start("timer"), CallbackExecutors.pooled());
        engine.prepareBackend();
        return engine;
    }

    @Override
    public DistributedLock lock(String name) {
        return lock(name, settings.defaultOptions());
    }

    @Override
    public DistributedLock lock(String name, LockOptions options) {
        return lock(LockPath.of(name), options);
    }

    @Override
    public DistributedLock lock(LockPath path) {
        return lock(path, settings.defaultOptions());
    }

    @Override
    public DistributedLock lock(LockPath path, LockOptions options) {
        return lock(KeyClaims.of(key(path), LockMode.EXCLUSIVE), options);
    }

    @Override
    public DistributedReadWriteLock readWriteLock(String name) {
        return readWriteLock(name, settings.defaultOptions());
    }

    @Override
    public DistributedReadWriteLock readWriteLock(String name, LockOptions options) {
        return readWriteLock(LockPath.of(name), options);
    }

    @Override
    public DistributedReadWriteLock readWriteLock(LockPath path) {
        return readWriteLock(path, settings.defaultOptions());
    }

    @Override
    public DistributedReadWriteLock readWriteLock(LockPath path, LockOptions options) {
        return new ReadWritePair(lock(KeyClaims.of(key(path), LockMode.SHARED), options), lock(path, options));
    }

    @Override
    public DistributedLock lockAll(Collection<String> names) {
        return lockAll(names, settings.defaultOptions());
    }

    @Override
    public DistributedLock lockAll(Collection<String> names, LockOptions options) {
        context.ensureOpen();
        return lock(KeyClaims.ofAll(settings.keyPrefix(), Checks.names(names)), options);
    }

    @Override
    public DistributedLock semaphore(String name, int permits) {
        return semaphore(name, permits, settings.defaultOptions());
    }

    /** A thread that takes permits to hand them to workers must get a new one each time, so none belongs to a thread. */
    @Override
    public DistributedLock semaphore(String name, int permits, LockOptions options) {
        KeyClaims claims = KeyClaims.ofPermit(key(LockPath.of(name)), Checks.permits(permits));
        if (!context.backend().countsPermits()) {
            throw new IllegalArgumentException("This backend gives no semaphores: it does not count permits.");
        }
        return lock(claims, Objects.requireNonNull(options, "options").withReentrant(false));
    }

    @Override
    public Optional<LockInfo> inspect(String name) {
        return inspect(LockPath.of(name));
    }

    @Override
    public Optional<LockInfo> inspect(LockPath path) {
        LockKey key = key(path);
        return Blocking.ask(context, key.name(), () -> context.backend().inspect(key));
    }

    @Override
    public boolean forceRelease(String name, long token) {
        return forceRelease(LockPath.of(name), token);
    }

    @Override
    public boolean forceRelease(LockPath path, long token) {
        LockKey key = key(path);
        return Blocking.ask(context, key.name(), () -> context.backend().forceRelease(key, token));
    }

    @Override
    public void ensureAvailable() {
        context.ensureOpen();
        Blocking.ask(context, settings.keyPrefix(), () -> context.backend().checkAvailable(settings.keyPrefix()));
    }

    @Override
    public List<HoldInfo> holds() {
        Collection<Acquisition> current = table.acquisitions();
        long now = context.now();
        return current.stream()
                .map(acquisition -> acquisition.describe(now))
                .sorted(Comparator.comparing(HoldInfo::age).reversed())
                .toList();
    }

    @Override
    public void addListener(LockListener listener) {
        context.events().add(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(LockListener listener) {
        context.events().remove(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    public void close() {
        if (!closing.compareAndSet(false, true)) {
            return;
        }
        try {
            CompletableFuture<Void> drained = table.close();
            Blocking.await(drained, Nanos.of(settings.closeGrace()));
            if (table.tellHolders()) {
                Blocking.await(drained, TOLD_HOLDERS_NANOS);
            }
            table.forgetHolders();
            // The release of a lock that was lost may linger for its callbacks, and then takes up to a command timeout.
            Blocking.await(drained, context.commandTimeoutNanos() * 5 / 4);
        } finally {
            context.scheduler().close();
            context.executors().shutDown();
            context.backend().close();
            context.windows().forEach(RequestWindow::close);
        }
    }

    Supervisor supervisor() {
        return supervisor;
    }

    /** How many names are held, awaited or being released. */
    int namesInUse() {
        return table.size();
    }

    /** Refuses a store on which locks can never work. Whatever else ends the wait early is left to the first call to report. */
    private void prepareBackend() {
        try {
            context.backend()
                    .prepare(settings.keyPrefix(), context.events().recoveries())
                    .get();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof LockUnavailableException refusal
                    && !refusal.reason().isTransient()) {
                close();
                throw Unavailable.forCaller(refusal);
            }
        }
    }

    private DistributedLock lock(KeyClaims claims, LockOptions options) {
        return new NamedLock(table, viewEntries, claims, options);
    }

    private LockKey key(LockPath path) {
        context.ensureOpen();
        return new LockKey(settings.keyPrefix(), Objects.requireNonNull(path, "path"));
    }
}
