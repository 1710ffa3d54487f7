/** Turns a recorded history into lanes and numbered moments that a page can show. */
@NullMarked
package io.holdfast.bench.report.timeline;

import org.jspecify.annotations.NullMarked;
