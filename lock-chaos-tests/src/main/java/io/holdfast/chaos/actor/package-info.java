/** The clients of a scenario, in this JVM or a child, which carry out its steps and record what they see. */
@NullMarked
package io.holdfast.chaos.actor;

import org.jspecify.annotations.NullMarked;
