/** What a backend implements. Start at {@link io.holdfast.spi.LockBackend}. */
@NullMarked
package io.holdfast.spi;

import org.jspecify.annotations.NullMarked;
