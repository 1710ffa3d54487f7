/**
 * The conformance suite, in two parts.
 *
 * <p>{@link io.holdfast.testkit.conformance.BackendConformance} checks what any backend owes the API. It needs no Redis.
 *
 * <pre>{@code
 * class MyBackendTest extends BackendConformance {
 *     protected LockBackend connect() {
 *         return MyBackend.connect(store);
 *     }
 * }
 * }</pre>
 *
 * <p>The subclasses of {@link io.holdfast.testkit.conformance.Conformance}, one for each layout of servers, run those tests on real
 * Redis, and add the tests that are particular to it. They expect a held lock to be a hash of one field at {@code prefix + name}, and a
 * waiter to subscribe to a channel that has the prefix in its name. Implement {@code ClaimsRecovery} there if holders keep their locks
 * when Redis loses them.
 *
 * <p>In either part, implement {@code ClaimsReadWriteLocks}, {@code ClaimsPaths}, {@code ClaimsMultiNameLocks}, {@code ClaimsFairLocks} or
 * {@code ClaimsSemaphores} for each kind of lock that the backend gives beyond the plain one. A kind that is not claimed must be refused up front.
 *
 * <p>Most tests only wait, so let JUnit run them side by side: set {@code junit.jupiter.execution.parallel.enabled} and a fixed
 * parallelism of about 16.
 */
@NullMarked
package io.holdfast.testkit.conformance;

import org.jspecify.annotations.NullMarked;
