package io.holdfast.internal.transport.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.util.Scheduler;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class ConnectorTest {
    private static final long COMMAND_TIMEOUT = MILLISECONDS.toNanos(2_000);

    private long now;

    /** A client library's first connection loads its classes, which can take a second and says nothing of the network. */
    @Test
    void slowStartOfTheClientDoesNotPutOffFindingADeadConnection() {
        assertThat(opened(900, 1).silenceNanos()).isEqualTo(MILLISECONDS.toNanos(500));
    }

    @Test
    void connectionToADistantServerMayBeSilentForTwoRoundTrips() {
        assertThat(opened(400, 400).silenceNanos()).isEqualTo(MILLISECONDS.toNanos(800));
    }

    @Test
    void failFastLeavesTimeForTheWholeOpeningUpToTheCommandTimeout() {
        assertThat(opened(600, 100).failFast().timeoutNanos()).isEqualTo(MILLISECONDS.toNanos(1_400));
        assertThat(opened(1_500, 100).failFast().timeoutNanos()).isEqualTo(COMMAND_TIMEOUT);
    }

    private Connector opened(long connectMillis, long loginMillis) {
        Server server = new Server() {
            @Override
            public String address() {
                return "server";
            }

            @Override
            public ServerConnection newConnection() {
                return (ServerConnection) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {ServerConnection.class}, (self, method, args) -> {
                            if (method.getName().equals("open")) {
                                now += MILLISECONDS.toNanos(connectMillis);
                            }
                            return method.getName().equals("hashCode") ? 0 : null;
                        });
            }

            @Override
            public void logIn(ServerConnection connection) {
                now += MILLISECONDS.toNanos(loginMillis);
            }
        };
        Connector connector = new Connector(Locator.fixed(server), new ClockWithoutAlarms(), COMMAND_TIMEOUT);
        connector.open(ServerConnection.Purpose.COMMANDS);
        return connector;
    }

    private final class ClockWithoutAlarms implements Scheduler {
        @Override
        public long nanoTime() {
            return now;
        }

        @Override
        public Alarm at(long dueNanos, Runnable task) {
            return () -> {};
        }

        @Override
        public void close() {}
    }
}
