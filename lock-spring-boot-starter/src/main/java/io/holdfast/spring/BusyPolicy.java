package io.holdfast.spring;

import io.holdfast.LockTimeoutException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.util.ReflectionUtils;

/** What a call of a {@link Locked} method gives its caller when someone else has held the lock for the whole wait. */
@FunctionalInterface
interface BusyPolicy {
    Set<String> VOID_TYPES = Set.of("void", "java.lang.Void", "kotlin.Unit");

    Map<Class<?>, Object> EMPTY_VALUES = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    /** The constructors of an application's exception that can be called, the best first. */
    List<List<Class<?>>> SIGNATURES = List.of(
            List.of(String.class, LockTimeoutException.class),
            List.of(LockTimeoutException.class),
            List.of(String.class),
            List.of());

    /** Returns the value of a skipped call, which is null for none, or throws. */
    @Nullable
    Object apply(LockTimeoutException busy) throws Exception;

    /**
     * Throws {@link IllegalArgumentException} if the attributes have no clear meaning on this method.
     *
     * @param runsOnce whether it is a scheduled job with a minimum hold, for which a busy lock is the normal case
     */
    static BusyPolicy of(Locked locked, boolean runsOnce, Method method, CallStyle style, Class<?> valueType) {
        if (locked.busyException() == LockTimeoutException.class) {
            return locked.skipIfBusy() || runsOnce
                    ? skipping(method, style, valueType)
                    : busy -> {
                        throw busy;
                    };
        }
        if (locked.skipIfBusy()) {
            throw new IllegalArgumentException("it has both skipIfBusy and busyException. Choose one.");
        }
        return throwing(locked.busyException(), method, style);
    }

    private static BusyPolicy skipping(Method method, CallStyle style, Class<?> valueType) {
        if (style == CallStyle.MONO || style == CallStyle.FLUX || VOID_TYPES.contains(valueType.getName())) {
            return busy -> null;
        }
        Object empty = EMPTY_VALUES.get(valueType);
        if (empty == null && (style == CallStyle.STAGE || !returnsKotlinNullable(method))) {
            throw new IllegalArgumentException("it skips when its lock is busy, but a skipped call has no "
                    + valueType.getName() + " to give. Return nothing or an Optional, or use busyException.");
        }
        return busy -> empty;
    }

    private static boolean returnsKotlinNullable(Method method) {
        return KotlinDetector.isKotlinType(method.getDeclaringClass()) && new MethodParameter(method, -1).isOptional();
    }

    private static BusyPolicy throwing(Class<? extends Exception> type, Method method, CallStyle style) {
        if (style == CallStyle.BLOCKING
                && !RuntimeException.class.isAssignableFrom(type)
                && !KotlinDetector.isKotlinType(method.getDeclaringClass())
                && !ReflectionUtils.declaresException(method, type)) {
            throw new IllegalArgumentException(
                    "its busyException " + type.getName() + " is checked, and the method does not declare it.");
        }
        Constructor<?> constructor = SIGNATURES.stream()
                .flatMap(arguments ->
                        Arrays.stream(type.getDeclaredConstructors()).filter(each -> accepts(each, arguments)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("its busyException " + type.getName()
                        + " cannot be created. Give a concrete class with a constructor that is not private, and "
                        + "takes a message, a cause, both or nothing."));
        return busy -> {
            throw create(constructor, busy);
        };
    }

    private static boolean accepts(Constructor<?> constructor, List<Class<?>> arguments) {
        Class<?>[] parameters = constructor.getParameterTypes();
        boolean fits = parameters.length == arguments.size()
                && !Modifier.isPrivate(constructor.getModifiers())
                && !Modifier.isAbstract(constructor.getDeclaringClass().getModifiers());
        for (int i = 0; fits && i < parameters.length; i++) {
            fits = parameters[i] != Object.class && parameters[i].isAssignableFrom(arguments.get(i));
        }
        return fits;
    }

    private static Exception create(Constructor<?> constructor, LockTimeoutException busy) {
        Object[] arguments = Arrays.stream(constructor.getParameterTypes())
                .map(parameter -> parameter.isInstance(busy) ? busy : busy.getMessage())
                .toArray();
        Exception own = (Exception) BeanUtils.instantiateClass(constructor, arguments);
        try {
            return own.getCause() == null ? (Exception) own.initCause(busy) : own;
        } catch (IllegalStateException causeIsFixed) {
            own.addSuppressed(busy);
            return own;
        }
    }
}
