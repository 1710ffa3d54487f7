/** Every lock under comparison, behind one interface. Start at {@link io.holdfast.candidates.Candidates}. */
@NullMarked
package io.holdfast.candidates;

import org.jspecify.annotations.NullMarked;
