/** Hand-rolled Redis locks as teams write them, each with a flaw. They are UNSAFE, and here only to be caught. */
@NullMarked
package io.holdfast.catalog.lessons;

import org.jspecify.annotations.NullMarked;
