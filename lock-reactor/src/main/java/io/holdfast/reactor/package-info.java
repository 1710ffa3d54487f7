/** Locks around a {@code Mono} or {@code Flux}. Start at {@link io.holdfast.reactor.ReactorLocks}. */
@NullMarked
package io.holdfast.reactor;

import org.jspecify.annotations.NullMarked;
