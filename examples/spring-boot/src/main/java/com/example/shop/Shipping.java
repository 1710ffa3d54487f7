package com.example.shop;

import io.holdfast.LockHandle;
import io.holdfast.spring.WhileLeader;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** One leader: a single instance ships, and another takes over when it stops. */
@Service
public class Shipping {
    private final JdbcClient sql;

    Shipping(JdbcClient sql) {
        this.sql = sql;
    }

    /** It is interrupted when this instance stops or loses the lead. Each sale notes the token of the leader that shipped it. */
    @WhileLeader("shipping")
    public void ship(LockHandle leadership) throws InterruptedException {
        while (leadership.isHeld()) {
            sql.sql("update sale set shipped_by = ? where shipped_by is null")
                    .param(leadership.token())
                    .update();
            Thread.sleep(200);
        }
    }
}
