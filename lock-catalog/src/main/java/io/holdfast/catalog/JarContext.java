package io.holdfast.catalog;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls into an added jar with that jar as the thread's context class loader. Libraries look there for their
 * plug-ins, at any call, and the threads that they start inherit it.
 */
record JarContext(ClassLoader loader) {

    @FunctionalInterface
    interface Call<T, E extends Exception> {
        T make() throws E;
    }

    /** For a call with two checked exceptions, which {@link Call} cannot tell apart. */
    @FunctionalInterface
    interface BlockingCall<T> {
        T make() throws IOException, InterruptedException;
    }

    <T, E extends Exception> T call(Call<T, E> call) throws E {
        ClassLoader usual = swap(loader);
        try {
            return call.make();
        } finally {
            swap(usual);
        }
    }

    <T> T callBlocking(BlockingCall<T> call) throws IOException, InterruptedException {
        ClassLoader usual = swap(loader);
        try {
            return call.make();
        } finally {
            swap(usual);
        }
    }

    void run(Runnable action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    private static @Nullable ClassLoader swap(@Nullable ClassLoader next) {
        Thread thread = Thread.currentThread();
        ClassLoader former = thread.getContextClassLoader();
        thread.setContextClassLoader(next);
        return former;
    }
}
