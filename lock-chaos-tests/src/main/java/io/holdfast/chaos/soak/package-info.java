/** Long runs of Holdfast's backends under seeded random faults, judged by the same checkers as the scenarios. */
@NullMarked
package io.holdfast.chaos.soak;

import org.jspecify.annotations.NullMarked;
