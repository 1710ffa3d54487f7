/** Holdfast on Redisson. Start at {@link io.holdfast.redisson.RedissonBackend}. */
@NullMarked
package io.holdfast.redisson;

import org.jspecify.annotations.NullMarked;
