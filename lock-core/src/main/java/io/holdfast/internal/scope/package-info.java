/** The state of a lock that work carries in its context, which Reactor, Kotlin and Spring share. */
@NullMarked
package io.holdfast.internal.scope;

import org.jspecify.annotations.NullMarked;
