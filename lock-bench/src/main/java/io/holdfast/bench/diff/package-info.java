/** What changed between two sets of results. */
@NullMarked
package io.holdfast.bench.diff;

import org.jspecify.annotations.NullMarked;
