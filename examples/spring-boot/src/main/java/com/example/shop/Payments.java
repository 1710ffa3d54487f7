package com.example.shop;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** A semaphore: the payment provider takes three calls at once, from all instances together. */
@Service
public class Payments {
    private final DistributedLock provider;
    private final JdbcClient sql;

    Payments(LockClient locks, JdbcClient sql) {
        this.provider = locks.semaphore("payment-provider", 3);
        this.sql = sql;
    }

    public void charge(String buyer) throws InterruptedException {
        provider.withLock(Duration.ofSeconds(30), permit -> {
            long began = System.currentTimeMillis();
            // This stands for the call to the provider.
            Thread.sleep(500);
            return sql.sql("insert into payment values (?, ?, ?)")
                    .params(buyer, began, System.currentTimeMillis())
                    .update();
        });
    }
}
