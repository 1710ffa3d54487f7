package io.holdfast.spring;

import java.util.Arrays;
import java.util.Set;
import org.springframework.core.ResolvableType;

/** Knows the results whose work goes on after a method has returned, and so would run without the lock. */
final class ReturnTypes {
    /** By name, since most are optional. Subtypes count too. */
    private static final Set<String> UNFINISHED = Set.of(
            "java.util.Iterator",
            "java.util.Spliterator",
            "java.util.stream.BaseStream",
            "java.util.concurrent.Callable",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Future",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "io.reactivex.rxjava3.core.CompletableSource",
            "io.reactivex.rxjava3.core.MaybeSource",
            "io.reactivex.rxjava3.core.ObservableSource",
            "io.reactivex.rxjava3.core.SingleSource",
            "io.smallrye.mutiny.Uni",
            "kotlin.sequences.Sequence",
            "kotlinx.coroutines.Job",
            "kotlinx.coroutines.flow.Flow",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private static final Set<String> WRAPPERS = Set.of(
            "java.util.Optional", "org.springframework.http.HttpEntity", "org.springframework.http.ResponseEntity");

    private static final ClassValue<Boolean> IS_UNFINISHED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return UNFINISHED.contains(type.getName())
                    || (type.getSuperclass() != null && get(type.getSuperclass()))
                    || Arrays.stream(type.getInterfaces()).anyMatch(this::get);
        }
    };

    private ReturnTypes() {}

    static void checkDeclared(ResolvableType type) {
        check(type.toClass());
        for (ResolvableType outer = type; WRAPPERS.contains(outer.toClass().getName()); outer = outer.getGeneric()) {
            check(outer.getGeneric().toClass());
        }
    }

    static void check(Class<?> type) {
        if (IS_UNFINISHED.get(type)) {
            throw new IllegalArgumentException(
                    "it returns a " + type.getName() + ", whose work could run after the "
                            + "lock is freed. Return a finished value, or declare CompletionStage, CompletableFuture, Mono or Flux.");
        }
    }
}
