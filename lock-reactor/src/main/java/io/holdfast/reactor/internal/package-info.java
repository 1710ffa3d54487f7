/** The operator that this module and the Spring Boot starter share. */
@NullMarked
package io.holdfast.reactor.internal;

import org.jspecify.annotations.NullMarked;
