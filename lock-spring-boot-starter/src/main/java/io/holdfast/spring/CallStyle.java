package io.holdfast.spring;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.core.ResolvableType;

/** How a method delivers its result, which decides when its work has ended. */
enum CallStyle {
    BLOCKING,
    STAGE,
    MONO,
    FLUX,
    SUSPEND;

    /** Subtypes do not count, because the caller is given a plain future or publisher that ends after the release. */
    static CallStyle of(Method method, Class<?> beanClass) {
        Class<?>[] parameters = method.getParameterTypes();
        if (parameters.length > 0
                && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation")) {
            return SUSPEND;
        }
        Class<?> type = ResolvableType.forMethodReturnType(method, beanClass).toClass();
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            return STAGE;
        }
        // By name, since Reactor is optional.
        return switch (type.getName()) {
            case "reactor.core.publisher.Mono" -> MONO;
            case "reactor.core.publisher.Flux" -> FLUX;
            default -> BLOCKING;
        };
    }

    /** Whether the work is a publisher. Spring shows a suspend function to its interceptors as a {@code Mono}. */
    boolean isReactive() {
        return this == MONO || this == FLUX || this == SUSPEND;
    }

    /** The type of the value that the caller gets in the end. */
    ResolvableType valueType(Method method, Class<?> beanClass) {
        return switch (this) {
            case BLOCKING -> ResolvableType.forMethodReturnType(method, beanClass);
            case STAGE, MONO, FLUX ->
                ResolvableType.forMethodReturnType(method, beanClass).getGeneric();
            case SUSPEND ->
                ResolvableType.forMethodParameter(method, method.getParameterCount() - 1, beanClass)
                        .getGeneric();
        };
    }
}
