/** Joins the client modules to the protocol. Not API: it may change in any release. */
@NullMarked
package io.holdfast.internal;

import org.jspecify.annotations.NullMarked;
