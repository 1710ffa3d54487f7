/** The lock on Jedis. Start at {@link io.holdfast.jedis.JedisBackend}. */
@NullMarked
package io.holdfast.jedis;

import org.jspecify.annotations.NullMarked;
