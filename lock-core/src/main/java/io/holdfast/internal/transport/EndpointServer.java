package io.holdfast.internal.transport;

import io.holdfast.spi.RedisEndpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * A server of a {@link io.holdfast.Topology}, whose wires arrive bare and are logged in here.
 *
 * @param loginIsGuess true for a Sentinel that gets the master's login, and that only if it asks for one
 */
record EndpointServer(RedisEndpoint endpoint, Function<RedisEndpoint, Wire> wires, boolean loginIsGuess)
        implements Server {

    @Override
    public String address() {
        return endpoint.address();
    }

    @Override
    public Wire newWire() {
        return wires.apply(endpoint);
    }

    /** The commands that log in and choose the database; empty if neither is needed. */
    List<Command> login() {
        List<Command> commands = new ArrayList<>();
        String user = endpoint.user();
        String password = endpoint.password();
        if (password != null) {
            commands.add(user == null ? Command.of("AUTH", password) : Command.of("AUTH", user, password));
        }
        if (endpoint.database() != 0 && !loginIsGuess) {
            commands.add(Command.of("SELECT", Integer.toString(endpoint.database())));
        }
        return commands;
    }
}
