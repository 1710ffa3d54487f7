/**
 * The locks that the rig can run: the built-in ones, listed in {@link io.holdfast.catalog.Candidates}, and those that
 * {@link io.holdfast.catalog.AddedJar} loads.
 */
@NullMarked
package io.holdfast.catalog;

import org.jspecify.annotations.NullMarked;
