package com.example.joblock;

import java.lang.management.ManagementFactory;
import java.net.URI;
import java.time.Duration;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/** A team's lock, which knows nothing of Holdfast. It has a planted bug: do not use it. */
public final class JobLock implements AutoCloseable {
    /** Such as 4711@worker-3, so that whoever is on call can see who has a lock. */
    private static final String OWNER = ManagementFactory.getRuntimeMXBean().getName();

    private static final String DELETE_IF_OWNER =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";
    private static final long POLL_MILLIS = 10;

    private final RedisClient redis;
    private final String prefix;
    private final Duration lease;

    public JobLock(URI server, String prefix, Duration lease, Duration timeout) {
        this.redis = RedisClient.builder()
                .hostAndPort(server.getHost(), server.getPort())
                .clientConfig(DefaultJedisClientConfig.builder(server)
                        .timeoutMillis((int) timeout.toMillis())
                        .build())
                .build();
        this.prefix = prefix;
        this.lease = lease;
    }

    public boolean tryLock(String job, Duration wait) throws InterruptedException {
        long deadline = System.nanoTime() + wait.toNanos();
        while (redis.set(prefix + job, OWNER, SetParams.setParams().nx().px(lease.toMillis())) == null) {
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    /** Returns false if the lease had run out. */
    public boolean unlock(String job) {
        return redis.eval(DELETE_IF_OWNER, 1, prefix + job, OWNER).equals(1L);
    }

    @Override
    public void close() {
        redis.close();
    }
}
