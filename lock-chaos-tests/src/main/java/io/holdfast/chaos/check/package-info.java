/** The checkers, and the verdict that follows from their findings. They know no lock and no scenario. */
@NullMarked
package io.holdfast.chaos.check;

import org.jspecify.annotations.NullMarked;
