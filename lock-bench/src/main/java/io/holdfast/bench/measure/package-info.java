/** The JMH benchmarks, and running cells of them in a JVM for each candidate. */
@NullMarked
package io.holdfast.bench.measure;

import org.jspecify.annotations.NullMarked;
