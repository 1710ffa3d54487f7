package com.example.shop;

import io.holdfast.spring.Locked;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

/** A job that every instance starts, and only one runs. */
@Service
public class SalesReport {
    private final JdbcClient sql;

    SalesReport(JdbcClient sql) {
        this.sql = sql;
    }

    /** The minimum hold keeps out an instance that starts the same tick a little later, when the work is already done. */
    @Scheduled(cron = "*/5 * * * * *")
    @Locked(name = "sales-report", minHold = "4s", skipIfBusy = true)
    public void write() {
        sql.sql("insert into report select ?, count(*) from sale")
                .param(System.currentTimeMillis())
                .update();
    }
}
