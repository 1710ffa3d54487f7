/**
 * Every lock under comparison, behind one interface. To add a lock, start at {@link io.holdfast.candidates.Candidate};
 * the built-in ones are in {@link io.holdfast.candidates.Candidates}.
 */
@NullMarked
package io.holdfast.candidates;

import org.jspecify.annotations.NullMarked;
