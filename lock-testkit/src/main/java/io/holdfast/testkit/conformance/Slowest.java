package io.holdfast.testkit.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Order;

/** A test that starts servers and then waits for seconds. These start even before the {@link Slow} ones. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Order(-1)
@interface Slowest {}
