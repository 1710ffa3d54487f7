/** The seam between the protocol and a Redis client: scripts out, replies and messages in. */
@NullMarked
package io.holdfast.internal.node;

import org.jspecify.annotations.NullMarked;
