package io.holdfast.shop;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockPath;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Sells limited stock from any number of processes. The lock makes buyers take turns; the token, which the store checks,
 * stops one that was paused until its turn was over. Thread-safe.
 */
public final class OrderService {
    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    /** How much of the stock one order locks. */
    public enum Scope {
        PRODUCT,
        WAREHOUSE
    }

    /** What became of an order. After {@code TRY_AGAIN} nothing was sold, and the same order may be sent again. */
    public enum Outcome {
        PLACED,
        SOLD_OUT,
        TRY_AGAIN
    }

    private final LockClient locks;
    private final StockStore store;
    private final Pricing pricing;
    private final Scope scope;

    public OrderService(LockClient locks, StockStore store, Pricing pricing, Scope scope) {
        this.locks = locks;
        this.store = store;
        this.pricing = pricing;
        this.scope = scope;
    }

    /**
     * Sells one unit, if the warehouse has one.
     *
     * @throws io.holdfast.LockException if the lock was not to be had in time; nothing was sold
     */
    public Outcome place(Order order) throws SQLException, InterruptedException {
        try (LockHandle held = locks.lock(pathOf(order)).acquire(MAX_WAIT)) {
            int units = store.unitsFor(order, held.token());
            if (units == 0) {
                return Outcome.SOLD_OUT;
            }
            long cents = pricing.centsFor(order, units);
            // Asking held.isHeld() first would not do: a pause can begin just after the answer.
            store.sell(order, cents, units - 1, held.token());
            return Outcome.PLACED;
        } catch (StaleTokenException | LockLostException lost) {
            // The lock may have been lost only after the commit, and then the order stands.
            return store.contains(order) ? Outcome.PLACED : Outcome.TRY_AGAIN;
        }
    }

    /**
     * The units in all warehouses. Locking the root stops every order for the product meanwhile.
     *
     * @throws StaleTokenException if a later holder overtook the count, which can be made again
     * @throws io.holdfast.LockException if the lock was not to be had in time, or was lost
     */
    public int count(String sku) throws SQLException, StaleTokenException, InterruptedException {
        try (LockHandle held = locks.lock(LockPath.of(rootOf(sku))).acquire(MAX_WAIT)) {
            return store.totalUnits(sku, held.token());
        }
    }

    private LockPath pathOf(Order order) {
        return switch (scope) {
            case PRODUCT -> LockPath.of(rootOf(order.sku()));
            case WAREHOUSE -> LockPath.of(rootOf(order.sku()), order.region(), order.warehouse());
        };
    }

    /** A root for each product, so that a cluster spreads the products over its masters. */
    private static String rootOf(String sku) {
        return "stock:" + sku;
    }
}
