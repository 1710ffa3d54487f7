package com.example.shop;

import io.holdfast.LockException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
class ShopController {
    private static final Logger LOG = LoggerFactory.getLogger(ShopController.class);

    private final Orders orders;
    private final Payments payments;
    private final Prices prices;

    ShopController(Orders orders, Payments payments, Prices prices) {
        this.orders = orders;
        this.payments = payments;
        this.prices = prices;
    }

    @PostMapping("/products/{sku}/orders")
    ResponseEntity<String> order(@PathVariable String sku, @RequestParam String buyer) throws InterruptedException {
        if (!orders.place(sku, buyer)) {
            return ResponseEntity.status(HttpStatus.CONFLICT).body("Sold out.");
        }
        payments.charge(buyer);
        return ResponseEntity.ok("Ordered.");
    }

    @PostMapping("/products/{sku}/price")
    Mono<ResponseEntity<Integer>> raisePrice(@PathVariable String sku, @RequestParam int by) {
        return prices.raise(sku, by)
                .map(ResponseEntity::ok)
                .defaultIfEmpty(ResponseEntity.notFound().build());
    }

    /** A timeout's message names the holder's host and thread, so it goes to the log and not to the customer. */
    @ExceptionHandler
    ResponseEntity<String> busy(LockException failure) {
        LOG.warn(failure.getMessage());
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).body("The shop is busy.");
    }
}
