package io.holdfast.catalog;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Makes every call on an added lock's client, locks and holds in the {@link JarContext}. These calls are timed, so they
 * do not go through a reflective proxy.
 */
record AddedClient(CandidateClient client, JarContext jar) implements CandidateClient {

    @Override
    public CandidateLock lock(String name) {
        return new AddedLock(jar.call(() -> client.lock(name)), jar);
    }

    @Override
    public ReadWrite readWriteLock(String name) {
        ReadWrite sides = jar.call(() -> client.readWriteLock(name));
        return new ReadWrite(new AddedLock(sides.read(), jar), new AddedLock(sides.write(), jar));
    }

    @Override
    public CandidateLock pathLock(List<String> segments) {
        return new AddedLock(jar.call(() -> client.pathLock(segments)), jar);
    }

    @Override
    public void close() {
        jar.run(client::close);
    }

    record AddedLock(CandidateLock lock, JarContext jar) implements CandidateLock {
        @Override
        public Hold acquire() throws InterruptedException {
            return new AddedHold(jar.call(lock::acquire), jar);
        }

        @Override
        public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
            return jar.call(() -> lock.tryAcquire(wait)).map(hold -> new AddedHold(hold, jar));
        }

        @Override
        public CompletableFuture<Hold> acquireAsync() {
            return jar.call(lock::acquireAsync).thenApply(hold -> new AddedHold(hold, jar));
        }
    }

    record AddedHold(Hold hold, JarContext jar) implements Hold {
        @Override
        public OptionalLong token() {
            return jar.call(hold::token);
        }

        @Override
        public boolean believesHeld() {
            return jar.call(hold::believesHeld);
        }

        @Override
        public boolean confirmHeld() {
            return jar.call(hold::confirmHeld);
        }

        @Override
        public boolean onLost(Runnable callback) {
            return jar.call(() -> hold.onLost(callback));
        }

        @Override
        public Release release() {
            return jar.call(hold::release);
        }
    }
}
