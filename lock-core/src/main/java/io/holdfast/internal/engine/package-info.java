/** Local queues, re-entry, validity, renewal and events. Knows no Redis. */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
