package io.holdfast.internal.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Helpers for chaining futures. They unwrap {@link CompletionException}, and report a callback's failure that would
 * otherwise be swallowed.
 */
public final class Futures {
    private Futures() {}

    /**
     * Takes a future's outcome. What it throws is a bug, and is reported, as is an Error that failed the future.
     *
     * <p>The failure is typed as {@code Object} so that the compiler adds no bridge method. An Error in one would be outside the
     * {@code try}, and the future would swallow it.
     */
    public interface Handler<T> extends BiConsumer<T, @Nullable Object> {
        void onValue(T value);

        void onFailure(Throwable cause);

        @Override
        default void accept(T value, @Nullable Object failure) {
            try {
                if (failure == null) {
                    onValue(value);
                    return;
                }
                Throwable cause = unwrap((Throwable) failure);
                if (cause instanceof Error) {
                    Bugs.report("Handling an answer failed.", cause);
                }
                onFailure(cause);
            } catch (RuntimeException | Error bug) {
                if (bug instanceof Error) {
                    Errors.occurred = true;
                }
                Bugs.report("Handling an answer failed.", bug);
            }
        }
    }

    /** Calls the handler when the future settles. */
    @SuppressWarnings("FutureReturnValueIgnored") // The handler lets nothing escape into the returned future.
    public static <T> void then(CompletableFuture<T> future, Handler<T> handler) {
        if (future.isDone() && !future.isCompletedExceptionally()) {
            handler.accept(future.join(), null);
        } else {
            future.whenComplete(handler);
        }
    }

    /** Calls one of the two when the future settles, as it would a {@link Handler}. */
    public static <T> void then(CompletableFuture<T> future, Consumer<T> onValue, Consumer<Throwable> onFailure) {
        then(future, new Handler<T>() {
            @Override
            public void onValue(T value) {
                onValue.accept(value);
            }

            @Override
            public void onFailure(Throwable cause) {
                onFailure.accept(cause);
            }
        });
    }

    /** Runs the action when the future settles, either way. */
    public static void always(CompletableFuture<?> future, Runnable action) {
        then(future, value -> action.run(), failure -> action.run());
    }

    /** Starts the next step when the future settles, either way. */
    public static <T> CompletableFuture<T> afterwards(
            CompletableFuture<?> future, Supplier<CompletableFuture<T>> next) {
        return future.isDone()
                ? next.get()
                : future.handle((value, failure) -> true).thenCompose(settled -> next.get());
    }

    /** Turns what a call throws into a failed future, so that its caller has one path for failures. */
    public static <T> CompletableFuture<T> calling(Supplier<CompletableFuture<T>> call) {
        try {
            return call.get();
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
