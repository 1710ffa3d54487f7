package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertWouldWaitForItself;
import static io.holdfast.testkit.conformance.LockAssertions.awaitWaiters;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;

/** Add this to a conformance test if the backend gives read-write locks. Without it, the suite expects their refusal. */
public interface ClaimsReadWriteLocks {
    @Promise
    default void readersShareAndTheWriteSideIsThePlainLock(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        DistributedReadWriteLock lock = fixture.client().readWriteLock(NAME, NON_REENTRANT);
        LockHandle first = lock.read().acquire(SOON);
        LockHandle second = bob.readWriteLock(NAME, NON_REENTRANT).read().acquire(SOON);
        eventually(() -> assertThat(bob.inspect(NAME))
                .map(info -> List.of(info.mode(), info.holders()))
                .contains(List.of(LockMode.SHARED, 2)));

        first.close();
        assertBusy(lock.write());
        second.close();

        LockHandle writer = lock.write().acquire(SOON);
        assertThat(writer.token()).isGreaterThan(Math.max(first.token(), second.token()));
        assertBusy(bob.lock(NAME));
        assertBusy(bob.readWriteLock(NAME).read());
    }

    @Promise
    default void standardViewSharesReadingAndExcludesWriting(Fixture fixture) throws Exception {
        ReadWriteLock alice = fixture.client().readWriteLock(NAME).asReadWriteLock();
        ReadWriteLock bob = fixture.client().readWriteLock(NAME).asReadWriteLock();

        assertThat(alice.writeLock().tryLock(SOON.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        assertThat(bob.readLock().tryLock()).isFalse();
        assertThat(alice.readLock().tryLock()).isTrue();
        alice.writeLock().unlock();

        assertThat(bob.writeLock().tryLock()).isFalse();
        assertThat(bob.readLock().tryLock(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
        assertWouldWaitForItself(bob.writeLock()::lock);
        assertThatThrownBy(alice.writeLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);
        alice.readLock().unlock();
        bob.readLock().unlock();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void downgradeKeepsTheTokenAndLetsInWaitingReadersButNoWriter(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        DistributedReadWriteLock lock = fixture.client().readWriteLock(NAME);
        LockHandle writing = lock.write().acquire(SOON);
        CompletableFuture<LockHandle> reader = bob.readWriteLock(NAME).read().acquireAsync(LONG);
        awaitWaiters(bob, 1);
        CompletableFuture<LockHandle> writer = bob.lock(NAME).acquireAsync(LONG);
        awaitWaiters(bob, 2);

        LockHandle reading = lock.read().tryAcquire().orElseThrow();
        writing.close();
        resultOf(reader).close();

        throughout(SHORT_WAIT, () -> assertThat(writer).isNotDone());
        assertThat(reading.token()).isEqualTo(writing.token());
        reading.close();
        assertThat(resultOf(writer).token()).isGreaterThan(resultOf(reader).token());
    }

    @Promise
    default void upgradeThrowsAtOnceAndKeepsTheReadLock(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle reading = alice.readWriteLock(NAME).read().acquire(SOON);

        assertWouldWaitForItself(() -> alice.readWriteLock(NAME).write().acquire(LONG));
        assertWouldWaitForItself(() -> alice.lock(NAME, NON_REENTRANT).acquire(LONG));

        assertBusy(fixture.client().lock(NAME));
        reading.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void waitingWriterStopsNewReadersButNotAThreadThatReadsAlready(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        DistributedLock read = fixture.client().readWriteLock(NAME).read();
        LockHandle reading = read.acquire(SOON);
        CompletableFuture<LockHandle> writer = bob.lock(NAME).acquireAsync(LONG);
        awaitWaiters(bob, 1);

        assertThatThrownBy(read.acquireAsync(Duration.ZERO)::join).hasCauseInstanceOf(LockTimeoutException.class);
        CompletableFuture<LockHandle> newReader = read.acquireAsync(LONG);
        awaitWaiters(bob, 2);
        read.tryAcquire().orElseThrow().close();
        reading.close();

        LockHandle writing = resultOf(writer);
        assertThat(newReader).isNotDone();
        writing.close();
        assertThat(resultOf(newReader).token()).isGreaterThan(writing.token());
    }

    @Promise
    default void writerThatGivesUpLetsInTheReadersBehindIt(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        DistributedLock read =
                fixture.client().readWriteLock(NAME, NON_REENTRANT).read();
        LockHandle reading = read.acquire(SOON);
        CompletableFuture<LockHandle> writer = bob.lock(NAME).acquireAsync(LONG);
        awaitWaiters(bob, 1);
        // Under Redlock the refusal also tells the reader's client the time, by which its next request is ranked.
        assertBusy(read);
        CompletableFuture<LockHandle> behind = read.acquireAsync(LONG);
        awaitWaiters(bob, 2);

        writer.cancel(true);

        assertThat(List.of(reading, resultOf(behind))).allMatch(LockHandle::isHeld);
    }

    @Slow
    @Promise
    default void eachReaderExpiresOnItsOwnAndTheKeyWithTheLast(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        ClientLink link = fixture.link();
        LockClient doomed = fixture.connectedClient(link.connect());
        LockHandle lasting = bob.readWriteLock(NAME, NON_REENTRANT).read().acquire(SOON);
        doomed.readWriteLock("other", fixed(SAFE_LEASE)).read().acquire(SOON);
        doomed.readWriteLock(NAME, fixed(SAFE_LEASE)).read().acquire(SOON);
        link.freeze();

        bob.readWriteLock("other", NON_REENTRANT).read().acquire(SOON).close();
        eventually(() -> assertThat(fixture.store().ttl("other")).isLessThanOrEqualTo(SAFE_LEASE));
        fixture.store().awaitFree("other");

        eventually(() -> assertThat(bob.inspect(NAME)).map(LockInfo::holders).contains(1));
        assertBusy(bob.lock(NAME));
        lasting.close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void forcingOneReaderOutLeavesTheOthers(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        DistributedLock read = alice.readWriteLock(NAME, NON_REENTRANT).read();
        LockHandle stuck = read.acquire(SOON);
        LockHandle other = read.acquire(SOON);

        assertThat(alice.forceRelease(NAME, stuck.token())).isTrue();

        eventually(() -> assertThat(alice.inspect(NAME)).map(LockInfo::token).contains(other.token()));
        assertBusy(alice.lock(NAME));
        assertThatCode(other::close).doesNotThrowAnyException();
    }

    @Promise
    default void tryLockOfTheWriteSideIsFalseWhileTheThreadReads(Fixture fixture) throws Exception {
        ReadWriteLock lock = fixture.client().readWriteLock(NAME).asReadWriteLock();
        assertThat(lock.readLock().tryLock(SOON.toMillis(), TimeUnit.MILLISECONDS))
                .isTrue();

        assertThat(lock.writeLock().tryLock()).isFalse();
        assertThat(lock.writeLock().tryLock(SHORT_WAIT.toMillis(), TimeUnit.MILLISECONDS))
                .isFalse();

        lock.readLock().unlock();
        assertThat(lock.writeLock().tryLock(SOON.toMillis(), TimeUnit.MILLISECONDS))
                .isTrue();
    }
}
