package io.holdfast.testkit.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Order;

/** A test that waits for seconds. These start first, so that the quick ones fill the time. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Order(0)
@interface Slow {}
