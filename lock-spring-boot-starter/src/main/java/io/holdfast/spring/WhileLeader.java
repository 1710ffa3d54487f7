package io.holdfast.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method while this instance leads a {@link io.holdfast.LeaderElection}. The instance stands once the application is ready.
 * The method works until its thread is interrupted, which happens when the lead is lost or the application stops.
 *
 * <p>The method returns {@code void}. It takes no argument, or a {@link io.holdfast.LockHandle} that has the term's fencing token.
 * {@link CurrentLock} gives that too. A {@link Locked} method of the same name that it calls re-enters the lock, and may be fenced.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface WhileLeader {
    /** The name of the election and of its lock. It may contain <code>${...}</code> placeholders. */
    String value();
}
