package io.holdfast.jedis.internal;

import io.holdfast.internal.transport.connection.Command;
import java.util.Iterator;
import java.util.List;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * Shows Jedis one command after another, as it writes them. Its own class would allocate two lists for each command, and an object for
 * each argument. Each word is valid only until the next is taken.
 */
final class CommandView extends CommandArguments {
    private final Words words = new Words();

    CommandView() {
        super(Protocol.Command.PING);
    }

    CommandView of(Command command) {
        words.name = Protocol.Command.valueOf(command.name());
        words.args = command.args();
        return this;
    }

    @Override
    public ProtocolCommand getCommand() {
        return words.name;
    }

    @Override
    public int size() {
        return 1 + words.args.size();
    }

    @Override
    public Iterator<Rawable> iterator() {
        words.taken = 0;
        return words;
    }

    private static final class Words implements Iterator<Rawable>, Rawable {
        private ProtocolCommand name = Protocol.Command.PING;
        private List<byte[]> args = List.of();
        private int taken;

        @Override
        public boolean hasNext() {
            return taken <= args.size();
        }

        @Override
        public Rawable next() {
            taken++;
            return this;
        }

        @Override
        public byte[] getRaw() {
            return taken == 1 ? name.getRaw() : args.get(taken - 2);
        }
    }
}
