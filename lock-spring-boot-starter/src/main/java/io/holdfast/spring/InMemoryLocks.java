package io.holdfast.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Puts a Spring test's locks in memory, so that it needs no Redis. Every {@link io.holdfast.LockClient} bean is replaced by one on the
 * same {@code InMemoryStore}, which is a bean too. The test needs {@code io.holdfast:lock-memory}. In a test slice it also turns {@link
 * Locked} on.
 *
 * <p>Only Spring's test framework reads it, from the test class. On any other class it moves no lock, so it cannot put a running
 * application's locks in memory.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration(HoldfastAutoConfiguration.class)
public @interface InMemoryLocks {}
