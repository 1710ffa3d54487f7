/** One lock over a majority of independent masters. */
@NullMarked
package io.holdfast.internal.redlock;

import org.jspecify.annotations.NullMarked;
