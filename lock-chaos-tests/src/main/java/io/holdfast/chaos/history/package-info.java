/** What clients and faults did, as events in JSON lines. It is all that the checkers see. */
@NullMarked
package io.holdfast.chaos.history;

import org.jspecify.annotations.NullMarked;
