package io.holdfast.bench.demo;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.catalog.Candidates;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.shop.Order;
import io.holdfast.shop.OrderService;
import io.holdfast.shop.OrderService.Outcome;
import io.holdfast.shop.OrderService.Scope;
import io.holdfast.shop.Pricing;
import io.holdfast.shop.StaleTokenException;
import io.holdfast.shop.StockStore;
import java.sql.SQLException;

/** How one process orders from the stock, under any {@link Locking}. */
interface Shop extends AutoCloseable {

    Outcome place(Order order) throws SQLException, InterruptedException;

    /** Counts the product for the sake of the load. A count that is overtaken or crowded out is given up. */
    void count(String sku) throws SQLException, InterruptedException;

    @Override
    void close();

    static Shop open(Locking locking, Topology redis, StockStore store, Pricing pricing) {
        return switch (locking) {
            case NONE -> new UnfencedShop(null, store, pricing);
            case V2 ->
                new UnfencedShop(
                        Candidates.byId("v2").connect(RedisSettings.of(redis).withLease(FlashSale.LEASE)),
                        store,
                        pricing);
            case PER_PRODUCT -> Fenced.open(redis, store, pricing, Scope.PRODUCT);
            case HIERARCHY -> Fenced.open(redis, store, pricing, Scope.WAREHOUSE);
        };
    }

    /** The example, with the lock client that it runs on. */
    record Fenced(LockClient locks, OrderService service) implements Shop {
        static Fenced open(Topology redis, StockStore store, Pricing pricing, Scope scope) {
            LockClient locks = LockClient.builder(JedisBackend.connect(redis))
                    .defaultOptions(LockOptions.defaults().withLease(Lease.renewing(FlashSale.LEASE)))
                    .build();
            return new Fenced(locks, new OrderService(locks, store, pricing, scope));
        }

        @Override
        public Outcome place(Order order) throws SQLException, InterruptedException {
            try {
                return service.place(order);
            } catch (LockTimeoutException crowdedOut) {
                return Outcome.TRY_AGAIN;
            }
        }

        @Override
        public void count(String sku) throws SQLException, InterruptedException {
            try {
                service.count(sku);
            } catch (StaleTokenException | LockLostException | LockTimeoutException givenUp) {
                // The next count is due in a second.
            }
        }

        @Override
        public void close() {
            locks.close();
        }
    }
}
