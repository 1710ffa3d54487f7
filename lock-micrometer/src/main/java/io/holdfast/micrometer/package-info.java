/** Micrometer meters for a lock client. Start at {@link io.holdfast.micrometer.LockMetrics}. */
@NullMarked
package io.holdfast.micrometer;

import org.jspecify.annotations.NullMarked;
