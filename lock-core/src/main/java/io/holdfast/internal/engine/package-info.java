/**
 * The client behind the API: waiting, re-entry, validity, renewal and events. It knows nothing of Redis, and reaches the store only
 * through the SPI.
 *
 * <h2>The classes</h2>
 *
 * From the caller downwards. No class depends on one that depends on it.
 *
 * <ul>
 *   <li><b>Calls.</b> {@code Engine} makes a {@code NamedLock}, which stands for {@code KeyClaims}: keys, each in a mode. A call first
 *       tries {@code Reentry}. Otherwise it is an {@code AcquireCall} that waits for a {@code KeyAcquire}, or for a {@code
 *       MultiKeyAcquire} made of several. It ends with a {@code GrantHandle} on a {@code KeyGrant}, or on a {@code CompositeGrant} of several.
 *       A call for several keys keeps them in {@code GatheredKeys}, and a {@code BatchSizer} tells it how many to ask for at once.
 *   <li><b>Keys.</b> The {@code KeyTable} has a {@code KeyMonitor} for each key in use, which runs that key's state machine, the {@code KeyState}.
 *   <li><b>The state machine's parts.</b> Callers wait in the {@code WaitQueue}, and one ticket at a time speaks to the backend for all
 *       of them. The ticket belongs first to an {@code AcquireAttempt}, then to a {@code HeldLease}, and last to a {@code PendingRelease}.
 *       A lease serves one {@code LocalHold} after another, as far as {@code LocalHandoff} allows. {@code Backoff} paces what has failed.
 * </ul>
 *
 * <h2>Concurrency</h2>
 *
 * <p><b>One monitor for each key.</b> The {@code KeyMonitor} guards the {@code KeyState} and all its parts, which have no locks of their
 * own. So the monitor decides every race between a reply, a message, a timeout and a cancellation. No thread holds two keys' monitors.
 * The few locks that are taken inside it (a {@code RequestWindow}, the timer, {@code LostHolds}) never call out.
 *
 * <p><b>Events in, effects out.</b> Whatever happens to a key is an event: a call, a reply, a message from the backend, or the key's one
 * alarm. Each is handled in four steps, on the thread that brought it.
 *
 * <ol>
 *   <li>A hold whose time is up is marked lost, so that nothing can revive it.
 *   <li>The event records its facts in the part that it concerns.
 *   <li>{@code KeyState.advance} makes the transitions that the facts and the time call for, and the alarm is set for the next.
 *   <li>The monitor is released, and the {@code Effects} run: requests to the backend, answers to callers, and events for listeners.
 * </ol>
 *
 * Nothing blocks or calls back inside the monitor. Only a handle's getters read without it, from volatile fields. If those show that the
 * lock may be lost, the handle enters the monitor to have that decided.
 *
 * <p><b>Threads.</b> Events arrive on callers' threads, the backend's threads and the timer's. Users' code runs on none of the last two,
 * but in the {@code CallbackExecutors}. A blocking call may send its own request, which saves two thread hops.
 *
 * <p><b>Load.</b> Asks for locks take turns in one {@code RequestWindow}, and releases in another. Renewals take none, so they find only a
 * bounded number of requests ahead of them on the connection, and their alarms go first on the timer.
 * A request's clock starts when it is sent, after its turn has come.
 *
 * <p><b>Errors.</b> An {@code Error} can strike at any call or allocation, so no code tries to survive one in place. A catch block only
 * sets {@code Errors.occurred}, and the {@code Supervisor} restarts the client. It keeps the held locks and the {@code OpenCalls}, and makes
 * the rest anew. Code that adds a flag for work under way must clear it in a {@code restart} method.
 */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
