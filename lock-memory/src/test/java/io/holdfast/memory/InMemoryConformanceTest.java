package io.holdfast.memory;

import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.BackendConformance;
import io.holdfast.testkit.conformance.ClaimsEarlyExpiry;
import io.holdfast.testkit.conformance.ClaimsFairLocks;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsNamedHolders;
import io.holdfast.testkit.conformance.ClaimsNoStarvation;
import io.holdfast.testkit.conformance.ClaimsOutageReports;
import io.holdfast.testkit.conformance.ClaimsPaths;
import io.holdfast.testkit.conformance.ClaimsSemaphores;

class InMemoryConformanceTest extends BackendConformance
        implements ClaimsEarlyExpiry,
                ClaimsFairLocks,
                ClaimsPaths,
                ClaimsMultiNameLocks,
                ClaimsSemaphores,
                ClaimsNoStarvation,
                ClaimsNamedHolders,
                ClaimsOutageReports {
    private final InMemoryStore store = new InMemoryStore();

    @Override
    protected LockBackend connect() {
        return InMemoryBackend.connect(store);
    }

    @Override
    public void setStoreAvailable(boolean available) {
        store.setAvailable(available);
    }
}
