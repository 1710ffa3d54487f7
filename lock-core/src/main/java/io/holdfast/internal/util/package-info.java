/** Time, threads and argument checks that the other packages share. */
@NullMarked
package io.holdfast.internal.util;

import org.jspecify.annotations.NullMarked;
