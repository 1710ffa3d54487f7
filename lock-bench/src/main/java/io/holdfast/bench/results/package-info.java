/** The stored form of a run. Every record component here is a field of a file that must stay readable. */
@NullMarked
package io.holdfast.bench.results;

import org.jspecify.annotations.NullMarked;
