package io.holdfast.testkit.conformance;

import io.holdfast.spi.LockBackend;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * What any backend owes the API, whatever its store. It starts no Redis and needs no Redis client. Implement {@link #connect}, and add
 * a {@code Claims} interface for each thing that the backend gives beyond plain locks whose waiters poll: {@link ClaimsFairLocks}, {@link
 * ClaimsReadWriteLocks}, {@link ClaimsPaths}, {@link ClaimsMultiNameLocks}, {@link ClaimsSemaphores} and {@link ClaimsNoStarvation}. Add {@link
 * ClaimsOutageReports} if the test can take the store away.
 *
 * <p>The tests look at the store through {@link LockBackend#inspect}, and remove holders with {@link LockBackend#forceRelease}. They
 * delay, hold and drop calls between the client and the backend, so they do not reach the backend's own connections.
 */
@ExtendWith(FixtureResolver.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public abstract class BackendConformance implements ApiTests, EveryKindInTheClient {
    /**
     * A new backend. The suite closes it. All the backends of one test instance must share a store. Tests may share one too, since each
     * has a key prefix of its own.
     */
    protected abstract LockBackend connect();
}
