/** Turns results into tables for a terminal and into Markdown. It measures nothing. */
@NullMarked
package io.holdfast.bench.report;

import org.jspecify.annotations.NullMarked;
