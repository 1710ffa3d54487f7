package io.holdfast.bench.demo;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.shop.Order;
import io.holdfast.shop.OrderService.Outcome;
import io.holdfast.shop.Pricing;
import io.holdfast.shop.StaleTokenException;
import io.holdfast.shop.StockStore;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * UNSAFE. The example's steps on the example's store, but with no token to give: all buyers show the same one, so the
 * fence stops nobody.
 *
 * @param locks gives one lock for each product; null for no lock at all
 */
record UnfencedShop(@Nullable CandidateClient locks, StockStore store, Pricing pricing) implements Shop {
    private static final long NO_TOKEN = 0;

    private interface Steps<T> {
        T run() throws SQLException, StaleTokenException, InterruptedException;
    }

    @Override
    public Outcome place(Order order) throws SQLException, InterruptedException {
        return locked(order.sku(), () -> {
            int units = store.unitsFor(order, NO_TOKEN);
            if (units == 0) {
                return Outcome.SOLD_OUT;
            }
            store.sell(order, pricing.centsFor(order, units), units - 1, NO_TOKEN);
            return Outcome.PLACED;
        });
    }

    @Override
    public void count(String sku) throws SQLException, InterruptedException {
        locked(sku, () -> store.totalUnits(sku, NO_TOKEN));
    }

    @Override
    public void close() {
        if (locks != null) {
            locks.close();
        }
    }

    private <T> T locked(String sku, Steps<T> steps) throws SQLException, InterruptedException {
        Hold hold = locks == null
                ? () -> Hold.Release.DONE
                : locks.lock("stock:" + sku).acquire();
        try {
            return steps.run();
        } catch (StaleTokenException e) {
            throw new IllegalStateException("A fence rose in a run that has no tokens.", e);
        } finally {
            hold.release();
        }
    }
}
