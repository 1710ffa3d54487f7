package io.holdfast.candidates;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;

/**
 * The connection-state listener that Curator's manual asks of every lock user: on SUSPENDED or LOST, holders must stop
 * trusting their locks. It divides time into spells of unbroken connection, and a hold is good for its own spell.
 */
final class ConnectionWatch {
    private final CuratorFramework curator;
    private volatile Spell current = new Spell();

    ConnectionWatch(CuratorFramework curator) {
        this.curator = curator;
        curator.getConnectionStateListenable().addListener((client, state) -> {
            if (!state.isConnected()) {
                Spell broken = current;
                current = new Spell();
                broken.end();
            }
        });
    }

    /** The spell of a lock that was granted just now. It is over already if the connection broke in between. */
    Spell spell() {
        Spell spell = current;
        if (curator.getZookeeperClient().isConnected()) {
            return spell;
        }
        Spell over = new Spell();
        over.end();
        return over;
    }

    static final class Spell {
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
