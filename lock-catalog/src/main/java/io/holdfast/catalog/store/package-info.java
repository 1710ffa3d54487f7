/** Runs the servers that a candidate's {@link io.holdfast.candidates.Store} describes. */
@NullMarked
package io.holdfast.catalog.store;

import org.jspecify.annotations.NullMarked;
