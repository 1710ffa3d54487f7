/**
 * What a lock implements to be measured and put through faults. Start at {@link io.holdfast.candidates.Candidate}. This
 * package and the JDK are all that an added lock shares with the rig.
 */
@NullMarked
package io.holdfast.candidates;

import org.jspecify.annotations.NullMarked;
