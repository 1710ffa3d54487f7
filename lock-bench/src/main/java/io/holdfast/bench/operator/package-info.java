/** What the operator's commands share in showing their answers. */
@NullMarked
package io.holdfast.bench.operator;

import org.jspecify.annotations.NullMarked;
