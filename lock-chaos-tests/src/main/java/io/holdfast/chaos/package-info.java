/** Puts locks through faults and gives a verdict on each. Start at {@link io.holdfast.chaos.Chaos}. */
@NullMarked
package io.holdfast.chaos;

import org.jspecify.annotations.NullMarked;
