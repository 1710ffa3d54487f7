package io.holdfast.spring;

import io.holdfast.LockTimeoutException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a lock, whose handle {@link CurrentLock} gives. Like {@code @Transactional} it works through
 * a proxy, so a bean that calls such a method on itself is refused.
 *
 * <p>The lock is taken before the method's transaction begins, and freed once that, and any transaction of the caller,
 * has ended. If it is lost before a commit, the transaction rolls back. A method that returns a {@code CompletionStage}
 * keeps the lock until that completes, and is not reentrant.
 *
 * <p>A method that returns a {@code Mono} or {@code Flux} runs under the lock for each subscription, as with {@link
 * io.holdfast.reactor.ReactorLocks}, and a Kotlin suspend function does likewise. They wait without blocking, are cancelled
 * if the lock is lost, and find their handle in their context. The next paragraph does not apply to them.
 *
 * <p>The method reads nothing that Spring cached before the lock: the caller's JPA entities are refreshed, and cached
 * methods that it calls are run. If a stale entity has unsaved changes or is a detached argument, or the caller's
 * transaction reads from a snapshot, the call is refused.
 *
 * <p>A call fails with {@link LockTimeoutException}, {@link io.holdfast.LockUnavailableException} or {@link
 * io.holdfast.LockLostException}. A use that cannot be honoured stops the application from starting. The text attributes
 * may hold <code>${property}</code> placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Locked {

    /**
     * The lock's name, as in <code>order:#{#id}</code>. Each <code>#{...}</code> is a SpEL expression, which sees the
     * arguments by name or as {@code #p0}, {@code #p1} and so on. Its value becomes text and is never evaluated.
     * A collection or array locks a name for each element, and a {@link io.holdfast.LockPath} that path.
     */
    String name();

    /**
     * How long a call waits for the lock, such as {@code 500ms} or {@code 0}. The default is {@code holdfast.max-wait},
     * or no wait with {@link #skipIfBusy} or {@link #minHold}.
     */
    String maxWait() default "";

    /** The length of the renewing lease, such as {@code 10s}; {@code holdfast.lease} by default. */
    String lease() default "";

    /**
     * How long the lock stays taken after it was granted, even if the method ends sooner, such as {@code 50s}. See {@link
     * io.holdfast.LockOptions#withMinHold}. A {@code @Scheduled} method that has one may not wait, and skips when the lock is busy.
     */
    String minHold() default "";

    /**
     * Whether a call that finds its lock busy ends quietly without running the method. It then gives nothing, an empty
     * {@code Optional}, an empty {@code Mono} or {@code Flux}, or null for a nullable Kotlin type. Other return types are
     * refused. An unavailable Redis, and a timeout inside the method, are still thrown.
     */
    boolean skipIfBusy() default false;

    /**
     * What a call throws when its lock is busy, with the {@link LockTimeoutException} as the cause. The class needs a
     * constructor that takes a message, a cause, both or nothing.
     */
    Class<? extends Exception> busyException() default LockTimeoutException.class;

    /** Which lock of that name. */
    Mode mode() default Mode.PLAIN;

    /**
     * Whether the database refuses the method's commit once a later holder of a conflicting lock has begun, which stops a
     * holder that was paused past its lease. The call then throws {@link io.holdfast.LockLostException}. The method must be
     * {@code @Transactional}, with JDBC or JPA on PostgreSQL, MariaDB or H2. The table {@code holdfast_fence} is created if it
     * is missing.
     */
    boolean fenced() default false;

    /** The locks that a method can ask for. */
    enum Mode {
        /** The plain lock, which excludes everyone. */
        PLAIN,
        /** The read side of the read-write lock, which readers share. */
        READ,
        /** The write side of the read-write lock. It is the same lock as the plain one. */
        WRITE
    }
}
