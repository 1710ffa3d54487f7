package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockOptions;
import io.holdfast.spi.LockBackend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * What one test works with: a store, a key prefix of its own, and the clients, links and threads that it asks for. All of that is closed
 * after the test. A test that takes this type, and not {@link RedisFixture}, runs on any store.
 */
abstract class Fixture implements AutoCloseable {
    /** How the names of {@link #acquireMany} begin. */
    static final String MANY = "many-";

    private static final AtomicInteger FIXTURES = new AtomicInteger();

    private final String prefix = "test-" + FIXTURES.incrementAndGet() + ":";
    private final List<ClientLink> links = new CopyOnWriteArrayList<>();
    private final Deque<Runnable> cleanUps = new ConcurrentLinkedDeque<>();

    /** A new backend that no fault reaches, with a command timeout that no stall of the machine reaches. */
    abstract LockBackend connect();

    abstract ClientLink link();

    abstract StoreView store();

    LockClient client() {
        return client(connect());
    }

    LockClient client(LockBackend backend) {
        return client(backend, UnaryOperator.identity());
    }

    LockClient client(UnaryOperator<LockClient.Builder> settings) {
        return client(connect(), settings);
    }

    LockClient client(LockBackend backend, UnaryOperator<LockClient.Builder> settings) {
        LockClient.Builder builder =
                LockClient.builder(backend).keyPrefix(prefix).closeGrace(Duration.ZERO);
        LockClient client = settings.apply(builder).build();
        closeAfterwards(client::close);
        return client;
    }

    /** A client that has taken one lock, so that a fault hits its requests and not its first connection. */
    LockClient connectedClient(LockBackend backend) throws InterruptedException {
        LockClient client = client(backend);
        // A fault that follows at once can keep the release from the slowest of five masters, so the lease is short.
        client.lock("warm-up", renewing(PROMPTLY)).acquire(SOON).close();
        return client;
    }

    void healBeforeClosing(ClientLink link) {
        links.add(link);
    }

    String prefix() {
        return prefix;
    }

    /** A new client on that link, which has found the lock busy and waits for it. */
    CompletableFuture<LockHandle> waiterOn(ClientLink link, String name) {
        CompletableFuture<LockHandle> waiting =
                client(link.connect()).lock(name).acquireAsync(LONG);
        until("the waiter has been refused", () -> waiting.isDone() || link.hasWaiter());
        assertThat(waiting).as("a request for a lock that is held").isNotDone();
        return waiting;
    }

    /** Waits for the one request that a hold makes when it has lasted a second. Only where {@link ClaimsNamedHolders} is claimed. */
    void awaitDescribed(String name) {
        LockClient observer = client();
        until(
                "the holder has stored its thread",
                () -> observer.inspect(name).flatMap(LockInfo::thread).isPresent());
    }

    List<LockHandle> acquireMany(LockClient client, LockOptions options, int count) throws InterruptedException {
        List<CompletableFuture<LockHandle>> requests = IntStream.range(0, count)
                .mapToObj(number -> client.lock(MANY + number, options).acquireAsync(SOON))
                .toList();
        List<LockHandle> held = new ArrayList<>();
        for (CompletableFuture<LockHandle> request : requests) {
            held.add(resultOf(request));
        }
        return held;
    }

    <T> BackgroundCall<T> inThread(Callable<T> call) {
        BackgroundCall<T> worker = new BackgroundCall<>(null, call);
        closeAfterwards(worker::interrupt);
        return worker;
    }

    BackgroundCall<Boolean> closeInThread(AutoCloseable closeable) {
        return inThread(() -> {
            closeable.close();
            return true;
        });
    }

    void closeAfterwards(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    @Override
    public void close() {
        // A client that closes behind a fault would wait for its command timeout.
        links.forEach(ClientLink::heal);
        assertAll(cleanUps.stream().map(cleanUp -> cleanUp::run));
    }
}
