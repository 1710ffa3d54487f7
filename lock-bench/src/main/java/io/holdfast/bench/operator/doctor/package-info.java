/** Checks whether a deployment can keep the lock's promises. */
@NullMarked
package io.holdfast.bench.operator.doctor;

import org.jspecify.annotations.NullMarked;
