/** An order service to copy. It needs only Holdfast's public API and JDBC; its tables are in {@code schema.sql}. */
@NullMarked
package io.holdfast.shop;

import org.jspecify.annotations.NullMarked;
