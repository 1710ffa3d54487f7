package com.example.tickets;

import io.holdfast.spring.CurrentLock;
import io.holdfast.spring.Locked;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class BoxOffice {
    private final JdbcClient sql;

    BoxOffice(JdbcClient sql) {
        this.sql = sql;
    }

    /** Sells the next seat, if there is one. Without the lock, two buyers could read the same count. */
    @Locked(name = "concert:#{#concert}", maxWait = "30s")
    @Transactional
    public boolean sell(int concert, String buyer) {
        int seat = sql.sql("select seats_left from concert where id = ?")
                .param(concert)
                .query(Integer.class)
                .single();
        if (seat == 0) {
            return false;
        }
        sql.sql("insert into ticket values (?, ?, ?)")
                .params(concert, seat, buyer)
                .update();
        setSeatsLeft(concert, seat - 1);
        return true;
    }

    /** A holder that was paused past its lease has an older token than its successor, and is refused here. */
    private void setSeatsLeft(int concert, int seats) {
        int rows = sql.sql("update concert set seats_left = :seats, last_token = :token "
                        + "where id = :id and last_token <= :token")
                .param("seats", seats)
                .param("token", CurrentLock.token())
                .param("id", concert)
                .update();
        if (rows == 0) {
            throw new IllegalStateException("Concert " + concert + " has been changed by a later holder of its lock.");
        }
    }
}
