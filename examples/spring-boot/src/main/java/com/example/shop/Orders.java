package com.example.shop;

import io.holdfast.spring.Locked;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A lock for each product, with a fence. */
@Service
public class Orders {
    private final JdbcClient sql;

    Orders(JdbcClient sql) {
        this.sql = sql;
    }

    /**
     * Sells one unit, if there is one. Without the lock, two buyers could read the same stock. Without the fence, an instance that was
     * paused past its lease could still commit.
     */
    @Locked(name = "stock:#{#sku}", fenced = true)
    @Transactional
    public boolean place(String sku, String buyer) {
        int stock = sql.sql("select stock from product where sku = ?")
                .param(sku)
                .query(Integer.class)
                .optional()
                .orElse(0);
        if (stock == 0) {
            return false;
        }
        sql.sql("insert into sale (sku, unit, buyer) values (?, ?, ?)")
                .params(sku, stock, buyer)
                .update();
        sql.sql("update product set stock = ? where sku = ?")
                .params(stock - 1, sku)
                .update();
        return true;
    }
}
