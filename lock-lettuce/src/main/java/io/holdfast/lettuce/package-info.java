/** The lock on Lettuce. Start at {@link io.holdfast.lettuce.LettuceBackend}. */
@NullMarked
package io.holdfast.lettuce;

import org.jspecify.annotations.NullMarked;
