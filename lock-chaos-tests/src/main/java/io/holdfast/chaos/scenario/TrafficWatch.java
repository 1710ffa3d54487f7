package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.testkit.FaultProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Observes whether a lock uses the servers and proxies that it was given. One that keeps its state elsewhere would
 * otherwise seem to survive faults that never touched it.
 */
final class TrafficWatch {
    private final CellServers servers;
    private final Map<List<String>, FaultProxy> proxies = new HashMap<>();
    private volatile @Nullable String bypass;

    TrafficWatch(CellServers servers) {
        this.servers = servers;
    }

    void watch(FaultProxy proxy) {
        proxies.put(servers.settingsVia(proxy.port()).addresses(), proxy);
    }

    /** Has the actor take the lock and release it, and notes whether that sent anything where its settings lead. */
    void warmUp(Actor actor, Settings settings) throws InterruptedException {
        FaultProxy proxy = proxies.get(settings.addresses());
        long proxied = proxy == null ? 0 : proxy.requestCount();
        long served = servers.requests();
        CommonSteps.take(actor);
        actor.workAndRelease();
        if (servers.requests() == served) {
            bypass = "it took and released the lock without a request to the rig's servers";
        } else if (proxy != null && proxy.requestCount() == proxied) {
            bypass = "it took and released the lock without a request through the rig's proxy";
        }
    }

    /** What showed that faults of the servers or the network would miss the lock, if anything has. */
    Optional<String> bypass() {
        return Optional.ofNullable(bypass);
    }
}
