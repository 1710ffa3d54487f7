/**
 * Local queues, re-entry, validity, renewal and events. Knows no Redis.
 *
 * <p>Each key in use has a {@code Line}, which is dropped when nothing is left in it. A line has a queue of {@code
 * Waiter}s, and speaks to the backend for all of them with one ticket at a time. That ticket is first a {@code Bid},
 * then a {@code Tenure} while it holds the lock, and last a {@code Release}. A tenure serves one {@code Hold} after
 * another as the lock passes inside the JVM, and a hold has one {@code Entry} for each time that its thread has entered.
 *
 * <p>Every kind of lock is a {@code Target}: keys, each in a mode. With one key, the entry is the caller's handle. With
 * several, a {@code Gathering} takes each through its line, and the handle is a {@code Bundle} of the entries. To
 * observers either is one {@code Acquisition}. The tenure's watchdog reports it if it lasts too long.
 *
 * <p>What is in a line is guarded by its monitor, and changes only inside {@code Line.update}: a caller, a reply, a
 * message or an alarm records what has happened, and the line then works out what is to be done. Whatever reaches
 * outside (the backend, a future, an executor) is put off until the monitor is free, so nothing blocks or calls back
 * inside it. Only {@code isHeld} reads without the monitor, and only to answer yes.
 */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
