package io.holdfast.spring;

import io.holdfast.LockPath;
import io.holdfast.spring.elsewhere.Base;
import jakarta.annotation.PostConstruct;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import kotlin.coroutines.Continuation;
import org.springframework.dao.DataAccessException;
import reactor.core.publisher.Mono;

/** Uses of {@link Locked} that cannot be honoured, each with what the refusal must say. */
final class Mistakes {
    private Mistakes() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String value();
    }

    /** Like an entity with a generated {@code toString()}, which shows state that changes. */
    public static class Account {
        private final String id;
        private double balance;

        Account(String id) {
            this.id = id;
        }

        public double getBalance() {
            return balance;
        }

        @Override
        public String toString() {
            return id + " " + balance;
        }
    }

    interface Template<T> extends Consumer<T> {
        void run(T id);

        @Override
        default void accept(T id) {
            run(id);
        }
    }

    @Says("reactor.core.publisher.Mono, whose work")
    interface ReturnsMonoOfMono {
        @Locked(name = "x")
        Mono<Mono<String>> run();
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

    @Says("a skipped call has no boolean")
    interface SkipsABoolean {
        @Locked(name = "x", skipIfBusy = true)
        boolean run();
    }

    @Says("a skipped call has no java.lang.String")
    interface SkipsAStageOfText {
        @Locked(name = "x", skipIfBusy = true)
        CompletionStage<String> run();
    }

    @Says("both skipIfBusy and busyException")
    interface SkipsAndThrows {
        @Locked(name = "x", skipIfBusy = true, busyException = IllegalStateException.class)
        void run();
    }

    @Says("the method does not declare it")
    interface ThrowsUndeclared {
        @Locked(name = "x", busyException = IOException.class)
        void run();
    }

    @Says("UncheckedIOException cannot be created")
    interface ThrowsWithoutAConstructor {
        @Locked(name = "x", busyException = UncheckedIOException.class)
        void run();
    }

    @Says("DataAccessException cannot be created")
    interface ThrowsAbstract {
        @Locked(name = "x", busyException = DataAccessException.class)
        void run();
    }

    @Says("minHold \"50\" has no unit")
    interface MinHoldWithoutUnit {
        @Locked(name = "x", minHold = "50")
        void run();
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

    @Says("is a Account, whose text")
    interface EntityAsName {
        @Locked(name = "x:#{#account}")
        void run(Account account);
    }

    @Says("is a double, whose text")
    interface PropertyAsName {
        @Locked(name = "x:#{#account.balance}")
        void run(Account account);
    }

    @Says("an element of #{#all} is a Account")
    interface EntitiesAsNames {
        @Locked(name = "x:#{#all}")
        void run(List<Account> all);
    }

    @Says("is a Map, whose text")
    interface MapAsName {
        @Locked(name = "x:#{#stock}")
        void run(Optional<Map<String, Integer>> stock);
    }

    @Says("A path must be the whole name")
    interface PathInText {
        @Locked(name = "x:#{#path}")
        void run(LockPath path);
    }

    @Says("#skus is a List, which cannot become text")
    interface JoinedCollection {
        @Locked(name = "#{'x:' + #skus + ':y'}")
        void run(List<String> skus);
    }

    @Says("two collections")
    interface TwoCollections {
        @Locked(name = "#{#skus}:#{#sizes}")
        void run(List<String> skus, int[] sizes);
    }

    @Says("cannot be locked for reading")
    interface ReadsCollection {
        @Locked(name = "#{#skus}", mode = Locked.Mode.READ)
        void run(List<String> skus);
    }

    @Says("from within the same bean")
    static class CallsItself {
        @Locked(name = "x:#{#id}")
        public void run(long id) {}

        long all(long[] ids, double share) {
            run(ids.length > 1 ? ids[0] * 2 + (long) (share / 3) : Math.max(1L, ids[1] << 2));
            return 0;
        }
    }

    @Says("from within the same bean")
    static class CallsItselfInALambda {
        @Locked(name = "x:#{#id}")
        public void run(long id) {}

        void all(List<Long> ids) {
            ids.forEach(id -> run(id));
        }
    }

    @Says("from within the same bean")
    static class RefersToItself {
        @Locked(name = "x:#{#id}")
        public void run(long id) {}

        LongConsumer later() {
            return this::run;
        }
    }

    @Says("passes the bean itself as a Runnable")
    static class RunsItselfOnAThread implements Runnable {
        @Locked(name = "x")
        @Override
        public void run() {
            new Thread(this, "again").start();
        }
    }

    @Says("passes the bean itself as a TimerTask")
    static class SchedulesItself extends TimerTask {
        @Locked(name = "x")
        @Override
        public void run() {}

        void start(Timer timer) {
            timer.schedule(this, 1L, 2L);
        }
    }

    @Says("from within the same bean")
    static class CallsItselfFromAnInnerClass {
        @Locked(name = "x:#{#id}")
        public void run(long id) {}

        Runnable later() {
            return new Runnable() {
                @Override
                public void run() {
                    CallsItselfFromAnInnerClass.this.run(1);
                }
            };
        }
    }

    @Says("from within the same bean")
    static class CallsItselfUnderAnotherLock {
        @Locked(name = "x:#{#id}")
        public void run(long id) {}

        @Locked(name = "x:#{#id}")
        public void transfer(long id, long to) {
            run(to);
        }
    }

    @Says("from within the same bean")
    static class IsCalledByItsSupertype implements Template<Long> {
        @Locked(name = "x:#{#id}")
        public void run(Long id) {}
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
