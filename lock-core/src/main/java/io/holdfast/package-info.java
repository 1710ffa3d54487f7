/** The lock API. Start at {@link io.holdfast.LockClient}. */
@NullMarked
package io.holdfast;

import org.jspecify.annotations.NullMarked;
