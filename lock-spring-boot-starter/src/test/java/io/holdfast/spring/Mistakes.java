package io.holdfast.spring;

import io.holdfast.spring.elsewhere.Base;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import kotlin.coroutines.Continuation;
import reactor.core.publisher.Mono;

/** Uses of {@link Locked} that cannot be honoured, each with what the refusal must say. */
final class Mistakes {
    private Mistakes() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String value();
    }

    @Says("reactor.core.publisher.Mono, whose work")
    interface ReturnsMono {
        @Locked(name = "x")
        Mono<String> run();
    }

    @Says("Flow$Publisher, whose work")
    interface ReturnsPublisher {
        @Locked(name = "x")
        Flow.Publisher<String> run();
    }

    @Says("concurrent.Future, whose work")
    interface ReturnsFuture {
        @Locked(name = "x")
        Future<String> run();
    }

    @Says("IntStream, whose work")
    interface ReturnsStream {
        @Locked(name = "x")
        IntStream run();
    }

    @Says("IntStream, whose work")
    interface ReturnsStageOfStream {
        @Locked(name = "x")
        CompletionStage<IntStream> run();
    }

    @Says("suspend function")
    interface Suspends {
        @Locked(name = "x")
        Object run(Continuation<String> rest);
    }

    @Says("name is empty")
    interface EmptyName {
        @Locked(name = " ")
        void run();
    }

    @Says("No ending suffix")
    interface Unclosed {
        @Locked(name = "order:#{#id")
        void run(int id);
    }

    @Says("#id +")
    interface Malformed {
        @Locked(name = "order:#{#id +}")
        void run(int id);
    }

    @Says("#idd, which is none of its parameters")
    interface Misspelt {
        @Locked(name = "order:#{#idd}")
        void run(int id);
    }

    @Says("#p1, which is none of its parameters")
    interface PastTheLast {
        @Locked(name = "order:#{#p1}")
        void run(int id);
    }

    @Says("nothing is called id")
    interface NoHash {
        @Locked(name = "order:#{id.abs()}")
        void run(int id);
    }

    @Says("Write #{#id}")
    interface NoBraces {
        @Locked(name = "order:#id")
        void run(int id);
    }

    @Says("@nobody, and there is no such bean")
    interface NoSuchBean {
        @Locked(name = "#{@nobody}")
        void run();
    }

    @Says("placeholder 'unset'")
    interface NoSuchProperty {
        @Locked(name = "${unset}")
        void run();
    }

    @Says("maxWait \"soon\" is not a duration")
    interface WaitInWords {
        @Locked(name = "x", maxWait = "soon")
        void run();
    }

    @Says("Write 5s or 5ms")
    interface WaitWithoutUnit {
        @Locked(name = "x", maxWait = "5")
        void run();
    }

    @Says("is negative")
    interface NegativeWait {
        @Locked(name = "x", maxWait = "-1s")
        void run();
    }

    @Says("10 ms")
    interface TinyLease {
        @Locked(name = "x", lease = "1ms")
        void run();
    }

    @Says("it is private, so")
    static class Private {
        @Locked(name = "x")
        private void run() {}
    }

    @Says("it is static, so")
    static class Static {
        @Locked(name = "x")
        static void run() {}
    }

    @Says("it is final, so")
    static class Final {
        @Locked(name = "x")
        final void run() {}
    }

    @Says("past the proxy")
    static class AtStartUp {
        @Locked(name = "x")
        @PostConstruct
        void run() {}
    }

    @Says("private to another package")
    static class Inherits extends Base {}
}
