package io.holdfast.spring;

import java.util.Map;
import java.util.stream.Stream;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The context of a {@link Locked} publisher. It finds the transactions that {@link ReactiveCommitGuard} cannot: those of an
 * operator that is no bean. Spring looks a transaction up here before each statement, and before it commits or rolls back.
 *
 * @param atBegin the context in which the innermost transaction was begun or joined
 */
record TransactionWatchingContext(Context entries, ContextView atBegin) implements Context {
    static Context of(Context entries) {
        return entries instanceof TransactionWatchingContext
                ? entries
                : new TransactionWatchingContext(entries, Context.empty());
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Reactor's.
    public <T> T get(Object key) {
        if (key == TransactionContext.class) {
            ReactiveTransactionLocks.keepEnclosingLocks(atBegin);
        }
        return entries.get(key);
    }

    @Override
    public Context put(Object key, Object value) {
        Context more = entries.put(key, value);
        return new TransactionWatchingContext(more, key == TransactionContext.class ? more : atBegin);
    }

    @Override
    public Context delete(Object key) {
        return new TransactionWatchingContext(entries.delete(key), atBegin);
    }

    @Override
    public boolean hasKey(Object key) {
        return entries.hasKey(key);
    }

    @Override
    public int size() {
        return entries.size();
    }

    @Override
    public Stream<Map.Entry<Object, Object>> stream() {
        return entries.stream();
    }
}
