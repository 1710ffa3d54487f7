/** The flash sale: the processes, the database and the pause around the example in {@code io.holdfast.shop}. */
@NullMarked
package io.holdfast.bench.demo;

import org.jspecify.annotations.NullMarked;
