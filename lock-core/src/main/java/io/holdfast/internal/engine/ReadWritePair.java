package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** One name or path in its two modes. */
record ReadWritePair(DistributedLock read, DistributedLock write) implements DistributedReadWriteLock {

    @Override
    public ReadWriteLock asReadWriteLock() {
        return new View(read.asLock(), write.asLock());
    }

    private record View(Lock readLock, Lock writeLock) implements ReadWriteLock {}
}
