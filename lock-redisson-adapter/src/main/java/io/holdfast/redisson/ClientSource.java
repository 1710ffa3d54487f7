package io.holdfast.redisson;

import org.redisson.api.RedissonClient;

/** Where one node gets its Redisson client. */
interface ClientSource {

    /** The server's address, the Sentinel master's name or a cluster's first seed. Never a password. */
    String address();

    boolean isCluster();

    /** Blocks until a client is connected, or throws. Called again after a failure, and never after a success. */
    RedissonClient open();

    /** Gives back what {@link #open()} returned. */
    void dispose(RedissonClient client);

    /** Ends whatever else the source started. */
    void close();
}
