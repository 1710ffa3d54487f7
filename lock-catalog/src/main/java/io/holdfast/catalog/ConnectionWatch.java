package io.holdfast.catalog;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;

/**
 * The connection-state listener that Curator's manual asks of every lock user: on SUSPENDED or LOST, holders must stop
 * trusting their locks. A hold is valid only for the period of unbroken connection in which it was granted.
 */
final class ConnectionWatch {
    private final CuratorFramework curator;
    private volatile ConnectedPeriod current = new ConnectedPeriod();

    ConnectionWatch(CuratorFramework curator) {
        this.curator = curator;
        curator.getConnectionStateListenable().addListener((client, state) -> {
            if (!state.isConnected()) {
                ConnectedPeriod broken = current;
                current = new ConnectedPeriod();
                broken.end();
            }
        });
    }

    /** The period for a lock that was granted just now. It is over already if the connection has broken since. */
    ConnectedPeriod period() {
        ConnectedPeriod period = current;
        if (curator.getZookeeperClient().isConnected()) {
            return period;
        }
        ConnectedPeriod over = new ConnectedPeriod();
        over.end();
        return over;
    }

    static final class ConnectedPeriod {
        private final Set<Runnable> callbacks = new HashSet<>();
        private volatile boolean over;

        boolean isOver() {
            return over;
        }

        void onEnd(Runnable callback) {
            synchronized (this) {
                if (!over) {
                    callbacks.add(callback);
                    return;
                }
            }
            callback.run();
        }

        synchronized void forget(List<Runnable> unwanted) {
            unwanted.forEach(callbacks::remove);
        }

        private void end() {
            List<Runnable> due;
            synchronized (this) {
                over = true;
                due = List.copyOf(callbacks);
            }
            due.forEach(Runnable::run);
        }
    }
}
