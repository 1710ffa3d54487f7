package io.holdfast.internal.engine;

import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a key's state machine has decided to do outside itself. Nothing is done until the key's monitor is free, and each answer comes
 * back as a new event.
 */
final class Effects {
    private final Executor events;
    private CallMode mode = CallMode.NON_BLOCKING;
    private @Nullable List<Runnable> steps;
    private @Nullable Runnable blocking;

    /** {@code events} runs a task as one event of the state machine. */
    Effects(Executor events) {
        this.events = events;
    }

    /** Starts an event, whose thread may or may not be used for I/O. */
    void begin(CallMode eventMode) {
        mode = eventMode;
    }

    void add(Runnable step) {
        if (steps == null) {
            steps = new ArrayList<>(2);
        }
        steps.add(step);
    }

    /** Adds a step that starts something without blocking. Its outcome is an event. */
    <T> void await(Supplier<CompletableFuture<T>> start, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        add(() -> listen(Futures.calling(start), onAnswer, onFailure));
    }

    /** As {@link #await}, for a request that can use the caller's thread. Only one in an event does, and it goes last. */
    <T> void request(
            Function<CallMode, CompletableFuture<T>> send, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        if (mode == CallMode.MAY_BLOCK && blocking == null) {
            blocking = () -> listen(Futures.calling(() -> send.apply(CallMode.MAY_BLOCK)), onAnswer, onFailure);
        } else {
            await(() -> send.apply(CallMode.NON_BLOCKING), onAnswer, onFailure);
        }
    }

    /** Whether a request of this event will use the caller's thread. */
    boolean mayBlock() {
        return blocking != null;
    }

    /** Ends an event, and returns its steps in order. */
    List<Runnable> take() {
        if (blocking != null) {
            add(blocking);
            blocking = null;
        }
        List<Runnable> taken = steps == null ? List.of() : steps;
        steps = null;
        return taken;
    }

    /** Makes a future's outcome an event. Call it without the monitor. */
    <T> void listen(CompletableFuture<T> future, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        Futures.then(future, new Futures.Handler<T>() {
            @Override
            public void onValue(T answer) {
                submit(() -> onAnswer.accept(answer));
            }

            @Override
            public void onFailure(Throwable cause) {
                submit(() -> onFailure.accept(cause));
            }
        });
    }

    /** Runs a task as an event. Call it without the monitor. */
    void submit(Runnable event) {
        events.execute(event);
    }

    /** An event that brings no news, so that the state machine looks at the clock and its turn again. */
    void tick() {
        submit(() -> {});
    }
}
