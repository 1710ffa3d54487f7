package io.holdfast.spring;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.LeaderElection;
import io.holdfast.LeaderTask;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Runs the elections of {@link WhileLeader} methods while the application is both ready and running. Its phase is the default and the
 * highest, so the tasks have ended before the beans that they use are stopped.
 */
final class ElectionLifecycle implements SmartLifecycle, ApplicationListener<ApplicationReadyEvent> {
    private final ConfigurableApplicationContext context;
    private final LockOptions options;

    @GuardedBy("this")
    private final List<LeaderElection> elections = new ArrayList<>();

    @GuardedBy("this")
    private Map<String, LeaderTask> tasks = Map.of();

    @GuardedBy("this")
    private boolean running;

    @GuardedBy("this")
    private boolean ready;

    ElectionLifecycle(ConfigurableApplicationContext context, HoldfastProperties properties) {
        this.context = context;
        this.options = LockOptions.defaults().withLease(Lease.renewing(properties.lease()));
    }

    @Override
    public void start() {
        Map<String, LeaderTask> found = LeaderMethods.find(context.getBeanFactory(), context.getEnvironment());
        synchronized (this) {
            tasks = found;
            running = true;
            standIfDue();
        }
    }

    /** The event of a child application comes here too. */
    @Override
    public synchronized void onApplicationEvent(ApplicationReadyEvent event) {
        ready |= event.getApplicationContext().equals(context);
        standIfDue();
    }

    @Override
    public void stop() {
        resign().join();
    }

    /** Spring limits the wait for a task that ignores its interrupt. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Spring waits for the callback.
    public void stop(Runnable stopped) {
        resign().thenRun(stopped);
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    @GuardedBy("this")
    private void standIfDue() {
        if (running && ready && elections.isEmpty()) {
            for (Map.Entry<String, LeaderTask> task : tasks.entrySet()) {
                LockClient locks = context.getBean(LockClient.class);
                elections.add(LeaderElection.start(locks, task.getKey(), options, task.getValue()));
            }
        }
    }

    private synchronized CompletableFuture<Void> resign() {
        running = false;
        CompletableFuture<?>[] handedOver =
                elections.stream().map(LeaderElection::closeAsync).toArray(CompletableFuture<?>[]::new);
        elections.clear();
        return CompletableFuture.allOf(handedOver);
    }
}
