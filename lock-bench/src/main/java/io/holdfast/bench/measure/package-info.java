/** The JMH benchmarks, and running one cell of them in a JVM of its own. */
@NullMarked
package io.holdfast.bench.measure;

import org.jspecify.annotations.NullMarked;
