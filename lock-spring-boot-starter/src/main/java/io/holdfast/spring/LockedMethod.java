package io.holdfast.spring;

import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.Environment;
import org.springframework.expression.ParseException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.ClassUtils;

/** What {@link Locked} asks for on one method, read and checked once. */
final class LockedMethod {
    private final Method method;
    private final Class<?> beanClass;
    private final BeanFactory beans;
    private final NameTemplate name;
    private final Locked.Mode mode;
    private final @Nullable Duration maxWait;
    private final @Nullable Lease lease;
    private final @Nullable Duration minHold;
    private final CallStyle style;
    private final BusyPolicy whenBusy;
    private final @Nullable FencedMethod fence;

    /** Throws {@link IllegalStateException} if the annotation is faulty, or cannot work on this method. */
    LockedMethod(Method method, Class<?> beanClass, Environment environment, BeanFactory beans) {
        this.method = method;
        this.beanClass = beanClass;
        this.beans = beans;
        MergedAnnotation<Locked> found = annotationOn(method);
        Locked locked = found.synthesize();
        mode = locked.mode();
        // An overriding method may name its parameters differently.
        Method annotated = (Method) Objects.requireNonNull(found.getSource());
        style = CallStyle.of(method, beanClass);
        ResolvableType value = style.valueType(method, beanClass);
        try {
            checkSuspending();
            ReturnTypes.checkDeclared(value);
            name = new NameTemplate(environment.resolveRequiredPlaceholders(locked.name()), mode, annotated, beans);
            checkShedLock(environment);
            minHold = duration("minHold", environment.resolveRequiredPlaceholders(locked.minHold()));
            boolean staysTaken = minHold != null && !minHold.isZero();
            boolean runsOnce = staysTaken && Callers.isScheduled(method);
            whenBusy = BusyPolicy.of(locked, runsOnce, method, style, value.toClass());
            Duration stated = duration("maxWait", environment.resolveRequiredPlaceholders(locked.maxWait()));
            // Any wait could outlast what is left of the minimum hold when a late instance asks.
            if (runsOnce && stated != null && !stated.isZero()) {
                throw new IllegalArgumentException("it is @Scheduled, so it could wait until another instance's "
                        + "minHold is over and run the same tick again. Remove maxWait.");
            }
            // A job that waited for another instance's run would repeat it.
            maxWait = stated == null && (locked.skipIfBusy() || staysTaken) ? Duration.ZERO : stated;
            Duration length = duration("lease", environment.resolveRequiredPlaceholders(locked.lease()));
            lease = length == null ? null : Lease.renewing(length);
        } catch (IllegalArgumentException | ParseException mistake) {
            throw refusal(method, mistake.getMessage());
        }
        if (locked.fenced() && style != CallStyle.BLOCKING) {
            throw refusal(
                    method, "only a blocking method can be fenced, since other work outlasts its JDBC transaction.");
        }
        fence = locked.fenced() ? new FencedMethod(this, method, beanClass, beans) : null;
    }

    static MergedAnnotation<Locked> annotationOn(Method method) {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(Locked.class);
    }

    static IllegalStateException refusal(Method method, @Nullable String reason) {
        return new IllegalStateException(describe(method) + " cannot be honoured: " + reason);
    }

    IllegalStateException refusal(String reason) {
        return refusal(method, reason);
    }

    /** Whether every call of this method holds the lock that the other would take. */
    boolean alwaysHoldsLockOf(LockedMethod other) {
        String constant = name.constant();
        return constant != null
                && constant.equals(other.name.constant())
                && (fence != null || other.fence == null)
                && (mode != Locked.Mode.READ || other.mode == Locked.Mode.READ)
                && other.isReentrant();
    }

    /** Whether the method runs in its caller's transaction, as opposed to suspending that. */
    boolean joinsTransaction() {
        return transactionAttributes().stream()
                .map(TransactionDefinition::getPropagationBehavior)
                .noneMatch(propagation -> propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                        || propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    }

    @Nullable
    FencedMethod fence() {
        return fence;
    }

    Locked.Mode mode() {
        return mode;
    }

    CallStyle style() {
        return style;
    }

    /** Any work but a blocking method's ends on any thread, so its lock must belong to the handle. */
    boolean isReentrant() {
        return style == CallStyle.BLOCKING;
    }

    BusyPolicy whenBusy() {
        return whenBusy;
    }

    Duration maxWait(HoldfastProperties defaults) {
        return maxWait == null ? defaults.maxWait() : maxWait;
    }

    Duration lease(HoldfastProperties defaults) {
        return lease == null ? defaults.lease() : lease.duration();
    }

    LockTarget targetFor(@Nullable Object[] arguments) {
        try {
            return name.targetFor(arguments);
        } catch (IllegalArgumentException mistake) {
            throw badCall(mistake);
        }
    }

    DistributedLock lockFor(LockTarget target, LockClient client, HoldfastProperties defaults) {
        try {
            return lock(target, client, defaults);
        } catch (IllegalArgumentException mistake) {
            throw badCall(mistake);
        }
    }

    /** Refuses what this client's backend, or the method's database, cannot give. */
    void checkAgainst(LockClient client, HoldfastProperties defaults) {
        if (fence != null) {
            fence.prepare();
        }
        try {
            lock(new LockTarget(Set.of(LockPath.of(method.getName()))), client, defaults);
            if (style.isReactive()) {
                checkReactiveTransaction();
            }
        } catch (IllegalArgumentException mistake) {
            throw refusal(method, mistake.getMessage());
        }
    }

    /**
     * Checks the actual result, for a method whose declared type, such as {@code Object}, did not allow that at
     * start-up.
     */
    void checkResult(@Nullable Object result) {
        try {
            if (result != null) {
                ReturnTypes.check(result.getClass());
            }
        } catch (IllegalArgumentException mistake) {
            throw refusal(method, mistake.getMessage());
        }
    }

    private DistributedLock lock(LockTarget target, LockClient client, HoldfastProperties defaults) {
        LockOptions options = defaults.lockOptions().withReentrant(isReentrant());
        options = lease == null ? options : options.withLease(lease);
        return target.lock(client, mode, minHold == null ? options : options.withMinHold(minHold));
    }

    private IllegalArgumentException badCall(IllegalArgumentException mistake) {
        return new IllegalArgumentException(describe(method) + ": " + mistake.getMessage(), mistake);
    }

    private static String describe(Method method) {
        return "@Locked on " + ClassUtils.getQualifiedMethodName(method);
    }

    /** With another provider, ShedLock's lock of the same name is another lock. */
    private void checkShedLock(Environment environment) {
        MergedAnnotation<?> shedLock = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
                .get("net.javacrumbs.shedlock.spring.annotation.SchedulerLock");
        if (OptionalLibraries.SHEDLOCK_PROVIDER
                && shedLock.isPresent()
                && environment.resolvePlaceholders(shedLock.getString("name")).equals(name.constant())) {
            throw new IllegalArgumentException("its @SchedulerLock takes the same lock, so it would always find that "
                    + "busy. Keep one of the two annotations.");
        }
    }

    /** Without those libraries Spring's proxy returns at the function's first suspension. */
    private void checkSuspending() {
        if (style == CallStyle.SUSPEND
                && !(OptionalLibraries.COROUTINES && KotlinDetector.isKotlinType(method.getDeclaringClass()))) {
            throw new IllegalArgumentException(
                    "it is a suspend function, which Spring awaits only in a Kotlin class, and "
                            + "with kotlinx-coroutines-reactor and kotlin-reflect. Add those two.");
        }
    }

    /** A blocking manager would commit as soon as the method has returned its publisher. */
    private void checkReactiveTransaction() {
        for (TransactionAttribute transaction : transactionAttributes()) {
            if (new ManagerLookup(beans).find(transaction, beanClass) instanceof PlatformTransactionManager) {
                throw new IllegalArgumentException(
                        "its transaction would end before its work, because its transaction "
                                + "manager is not reactive. Use a ReactiveTransactionManager, or make the method a blocking one.");
            }
        }
    }

    private List<TransactionAttribute> transactionAttributes() {
        return beans.getBeanProvider(TransactionAttributeSource.class).stream()
                .map(source -> source.getTransactionAttribute(method, beanClass))
                .filter(Objects::nonNull)
                .toList();
    }

    private static @Nullable Duration duration(String attribute, String written) {
        String text = written.strip();
        if (text.isEmpty()) {
            return null;
        }
        String subject = attribute + " \"" + text + "\"";
        Duration duration;
        try {
            duration = DurationStyle.detectAndParse(text);
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(subject + " is not a duration such as 500ms or 5s.", malformed);
        }
        if (duration.isNegative()) {
            throw new IllegalArgumentException(subject + " is negative.");
        }
        if (!duration.isZero() && Character.isDigit(text.charAt(text.length() - 1))) {
            throw new IllegalArgumentException(subject + " has no unit. Write " + text + "s or " + text + "ms.");
        }
        return duration;
    }
}
