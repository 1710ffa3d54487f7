/** A fence for SQL transactions in plain JDBC. Start at {@link io.holdfast.jdbc.Fence}. */
@NullMarked
package io.holdfast.jdbc;

import org.jspecify.annotations.NullMarked;
