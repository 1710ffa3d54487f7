package io.holdfast.manual;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.jdbc.Fence;
import io.holdfast.spi.LockBackend;
import io.lettuce.core.RedisClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Duration;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.LockProvider;
import org.redisson.api.RedissonClient;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a snippet may use without declaring it: the reader's own variables and classes. */
public abstract class Surroundings {
    protected LockClient locks;
    protected LockBackend backend;
    protected RedisClient redisClient;
    protected RedissonClient redisson;
    protected MeterRegistry registry;
    protected ObservationRegistry observationRegistry;
    protected EntityManager entityManager;
    protected DataSource dataSource;
    protected JdbcTemplate jdbc;
    protected Fence fence;
    protected Duration wait;

    protected String sku;
    protected String from;
    protected String to;
    protected long id;
    protected long amount;

    protected Tokens tokens;
    protected Export export;
    protected Outbox outbox;
    protected LockProvider oldProvider;
    protected Store invoices;
    protected Store ledger;
    protected Store orders;
    protected Store store;

    protected interface Tokens {
        String current();
    }

    @Entity
    @Table(name = "accounts")
    public static class Account {
        @Id
        private long id;

        private long balance;

        public long getBalance() {
            return balance;
        }

        public void setBalance(long balance) {
            this.balance = balance;
        }
    }

    protected interface Outbox {
        void sendNext(long token) throws InterruptedException;
    }

    protected interface Export {
        String run();

        void cancel();
    }

    protected interface Store {
        void save(String invoice);

        void save(String invoice, long token);

        void update(long token);

        void transfer(String from, String to, long amount, long token);

        void markShipped(long id);
    }

    protected interface MyLocks {
        static MyLocks open(String uri, String prefix, Duration lease) {
            throw new UnsupportedOperationException("It is only compiled against.");
        }

        boolean tryLock(String name, Duration wait) throws InterruptedException;

        boolean unlock(String name);

        void close();
    }

    protected interface MyBackend {
        static LockBackend connect(String url) {
            throw new UnsupportedOperationException("It is only compiled against.");
        }

        static LockBackend connect(Topology topology) {
            throw new UnsupportedOperationException("It is only compiled against.");
        }
    }
}
