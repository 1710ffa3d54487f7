/** The keys, scripts and messages of a lock on one Redis master. */
@NullMarked
package io.holdfast.internal.protocol;

import org.jspecify.annotations.NullMarked;
