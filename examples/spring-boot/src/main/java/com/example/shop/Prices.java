package com.example.shop;

import io.holdfast.spring.Locked;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A reactive method. Its lock is held from the subscription until the Mono ends, and no thread waits for it. */
@Service
public class Prices {
    private static final Duration APPROVAL = Duration.ofSeconds(2);

    private final JdbcClient sql;

    Prices(JdbcClient sql) {
        this.sql = sql;
    }

    /** Gives the new price. The delay stands for a slow service that must approve it. */
    @Locked(name = "price:#{#sku}")
    public Mono<Integer> raise(String sku, int cents) {
        return Mono.fromCallable(() -> sql.sql("select cents from product where sku = ?")
                        .param(sku)
                        .query(Integer.class)
                        .optional()
                        .orElse(null))
                .subscribeOn(Schedulers.boundedElastic())
                .delayElement(APPROVAL, Schedulers.boundedElastic())
                .map(price -> price + cents)
                .doOnNext(price -> sql.sql("update product set cents = ? where sku = ?")
                        .params(price, sku)
                        .update());
    }
}
