package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockUnavailableException;
import io.holdfast.memory.InMemoryStore;
import io.holdfast.spring.InMemoryLocks;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.simple.JdbcClient;

/** It needs no Redis. The address only fills the placeholder in application.properties. */
@SpringBootTest(properties = {"REDIS_URL=redis://unused.invalid:6379", "holdfast.max-wait=5s"})
@InMemoryLocks
class OrdersTest {
    @Autowired
    private Orders orders;

    @Autowired
    private JdbcClient sql;

    @Autowired
    private InMemoryStore store;

    @Test
    void sellsEachUnitOnce() {
        long served = IntStream.range(0, 50)
                .parallel()
                .filter(buyer -> orders.place("teapot", "buyer " + buyer))
                .count();

        assertThat(served).isEqualTo(20);
        assertThat(stockOf("teapot")).isZero();
    }

    @Test
    void sellsNothingWhileLocksAreUnavailable() {
        store.setAvailable(false);
        try {
            assertThatThrownBy(() -> orders.place("mug", "ann")).isInstanceOf(LockUnavailableException.class);
        } finally {
            store.setAvailable(true);
        }

        assertThat(stockOf("mug")).isEqualTo(100);
    }

    private int stockOf(String sku) {
        return sql.sql("select stock from product where sku = ?")
                .param(sku)
                .query(Integer.class)
                .single();
    }
}
