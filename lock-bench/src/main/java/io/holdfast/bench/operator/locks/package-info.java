/** Lists the held locks, and frees a stuck one. */
@NullMarked
package io.holdfast.bench.operator.locks;

import org.jspecify.annotations.NullMarked;
