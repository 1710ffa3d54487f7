/** Ports, directories and waits for running any server on loopback. For Holdfast's own modules; not an API. */
@NullMarked
package io.holdfast.testkit.internal;

import org.jspecify.annotations.NullMarked;
