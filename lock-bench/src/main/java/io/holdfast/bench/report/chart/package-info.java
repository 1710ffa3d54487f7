/** Charts as SVG. JFreeChart lays them out and Batik writes them. Nothing here knows about locks. */
@NullMarked
package io.holdfast.bench.report.chart;

import org.jspecify.annotations.NullMarked;
