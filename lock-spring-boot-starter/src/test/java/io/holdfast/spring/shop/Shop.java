package io.holdfast.spring.shop;

import io.holdfast.spring.CurrentLock;
import io.holdfast.spring.Locked;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A web application on JPA, with all of Boot's defaults, open-in-view among them. */
@Configuration(proxyBeanMethods = false)
// Other tests have put R2DBC on the class path, and Boot would then make no DataSource.
@EnableAutoConfiguration(excludeName = "org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration")
@Import({Shop.Stock.class, Shop.Orders.class})
public class Shop {

    public static class Stock {
        @PersistenceContext
        private EntityManager entities;

        @Locked(name = "product:#{#id}")
        @Transactional
        public int deduct(long id) {
            return --entities.find(Product.class, id).units;
        }

        @Locked(name = "product:#{#product.id}")
        @Transactional
        public int deduct(Product product) {
            return --product.units;
        }

        @Locked(name = "product:#{#id}")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public int deductApart(long id) {
            return --entities.find(Product.class, id).units;
        }

        @Locked(name = "product:#{#id}")
        public <T> T locked(long id, Supplier<T> work) {
            return work.get();
        }

        @Locked(name = "product:#{#id}")
        @Transactional
        public void deductAndTell(long id, LongConsumer token) {
            entities.find(Product.class, id).units--;
            token.accept(CurrentLock.token());
        }

        @Locked(name = "product:#{#product.id}")
        @Transactional
        public void deductAndMerge(Product product) {
            product.units--;
            entities.merge(product);
        }

        @Locked(name = "product:#{#id}")
        @Transactional
        public void merge(long id, List<?> all) {
            all.forEach(entities::merge);
        }

        @Transactional(readOnly = true)
        public boolean exists(long id) {
            return entities.find(Product.class, id) != null;
        }
    }

    @RestController
    public static class Orders {
        private final Stock stock;

        Orders(Stock stock) {
            this.stock = stock;
        }

        @PostMapping("/orders/{id}")
        public String order(@PathVariable long id) {
            return stock.exists(id) ? "left: " + stock.deduct(id) : "unknown";
        }
    }
}
