/** The tests that Holdfast's own Redis clients share. They lean on internal types, so they are no API for others. */
@NullMarked
package io.holdfast.testkit.internal.transport;

import org.jspecify.annotations.NullMarked;
