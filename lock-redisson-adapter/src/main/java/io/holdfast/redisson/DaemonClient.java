package io.holdfast.redisson;

import io.holdfast.internal.util.Threads;
import io.netty.util.HashedWheelTimer;
import java.lang.reflect.Field;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.ServiceManager;

/**
 * Opens a Redisson client whose timer does not keep the JVM alive. Redisson has no setting for that thread, so its timer is
 * replaced before the client connects, which may start it.
 */
final class DaemonClient {
    private static final long TICK_MILLIS = 25;

    private DaemonClient() {}

    /** As {@link Redisson#create(Config)}. The other threads are those of the configuration. */
    static RedissonClient open(Config config) {
        RedissonClient client = Redisson.create(config.setLazyInitialization(true));
        ConnectionManager connections = ClientServers.managerOf(client);
        ServiceManager services = connections.getServiceManager();
        services.getTimer().stop();
        replaceTimer(services);
        // A lazy client that fails halfway would leave its connections open.
        services.getCfg().setLazyInitialization(false);
        try {
            connections.connect();
            return client;
        } catch (RuntimeException failure) {
            services.getConnectionWatcher().stop();
            services.getTimer().stop();
            throw failure;
        }
    }

    private static void replaceTimer(ServiceManager services) {
        try {
            Field timer = ServiceManager.class.getDeclaredField("timer");
            timer.setAccessible(true);
            timer.set(
                    services,
                    new HashedWheelTimer(
                            Threads.named("redisson-timer"), TICK_MILLIS, TimeUnit.MILLISECONDS, 1024, false));
        } catch (ReflectiveOperationException changed) {
            throw new LinkageError("This version of Redisson keeps its timer elsewhere.", changed);
        }
    }
}
