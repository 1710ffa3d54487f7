/** The command line. */
@NullMarked
package io.holdfast.bench.cli;

import org.jspecify.annotations.NullMarked;
