/** Holdfast in Spring Boot 3.5 and 4: an auto-configured client, {@link io.holdfast.spring.Locked} and a lock registry. */
@NullMarked
package io.holdfast.spring;

import org.jspecify.annotations.NullMarked;
