package io.holdfast.bench.operator.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.bench.operator.redis.Server;
import io.holdfast.bench.operator.redis.Servers;
import io.holdfast.bench.operator.redis.Target;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Every test server is on one machine, so these are told which machine each stands for. */
class IndependenceTest {

    @Test
    void onlyMastersThatShareAMachineAreWarnedOf() {
        try (RedisServer a = RedisServer.start();
                RedisServer b = RedisServer.start();
                RedisServer c = RedisServer.start();
                Servers servers = Servers.find(new Target(
                        Topology.redlock(a.uri(), b.uri(), c.uri()).withCommandTimeout(Duration.ofSeconds(30)),
                        "lock:"))) {
            assertThat(statuses(servers, Server::address)).containsExactly("OK", "OK", "OK");
            assertThat(statuses(servers, master -> master.endpoint().port() == b.port() ? "east" : "west"))
                    .containsExactly("WARN", "OK", "WARN");
        }
    }

    private static List<String> statuses(Servers servers, Function<Server, String> machineOf) {
        Independence independence = new Independence(servers.masters(), machineOf);
        return servers.masters().stream()
                .map(master -> independence.judge(master).status().name())
                .toList();
    }
}
