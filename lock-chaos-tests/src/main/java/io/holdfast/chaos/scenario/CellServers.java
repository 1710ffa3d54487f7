package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Settings;

/** One cell's servers, with the faults that Redis and other stores have in common. */
interface CellServers extends AutoCloseable {

    /** How many of the master's replicas a write does not reach. */
    enum Lag {
        ONE,
        ALL
    }

    /** Settings that connect directly to the servers. */
    Settings settings();

    /** Settings that connect to the only server through a proxy on this port. */
    Settings settingsVia(int proxyPort);

    /** The port of the only server. */
    int port();

    /** A count that grows when a client sends the servers a request which could concern a lock. */
    long requests();

    /** Kills the only server, or the master, and starts it again, with whatever it keeps by default. */
    void restart();

    /** Holds back replication. Where the choice can be forced, the replica that lags will be the next master. */
    void holdReplication(Lag lag);

    /** Kills one of the master's replicas. */
    void killReplica();

    /** Kills the master, ends {@link #holdReplication}, and waits until the rest have chosen another. */
    void failOver();

    @Override
    void close();
}
