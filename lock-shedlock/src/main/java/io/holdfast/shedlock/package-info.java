/** A provider of locks for ShedLock. Start at {@link io.holdfast.shedlock.HoldfastLockProvider}. */
@NullMarked
package io.holdfast.shedlock;

import org.jspecify.annotations.NullMarked;
