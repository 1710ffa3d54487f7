package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.Script;
import io.holdfast.internal.transport.connection.Command;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of an EVAL or EVALSHA, as a view of the call's own lists. */
final class ScriptArguments extends AbstractList<byte[]> implements RandomAccess {
    private static final byte[][] SMALL_COUNTS = IntStream.range(0, 10)
            .mapToObj(count -> Command.bytes(Integer.toString(count)))
            .toArray(byte[][]::new);

    private final byte[] script;
    private final List<byte[]> keys;
    private final List<byte[]> args;
    private final byte @Nullable [] last;

    private ScriptArguments(byte[] script, List<byte[]> keys, List<byte[]> args, byte @Nullable [] last) {
        this.script = script;
        this.keys = keys;
        this.args = args;
        this.last = last;
    }

    /** {@code last} is one more argument, or null. */
    static Command command(
            Script script, boolean withSource, List<byte[]> keys, List<byte[]> args, byte @Nullable [] last) {
        return withSource
                ? new Command("EVAL", new ScriptArguments(Command.bytes(script.source()), keys, args, last))
                : new Command("EVALSHA", new ScriptArguments(script.encodedSha1(), keys, args, last));
    }

    @Override
    public int size() {
        return 2 + keys.size() + args.size() + (last == null ? 0 : 1);
    }

    @Override
    public byte[] get(int index) {
        int count = keys.size();
        if (index == 0) {
            return script;
        }
        if (index == 1) {
            return count < SMALL_COUNTS.length ? SMALL_COUNTS[count] : Command.bytes(Integer.toString(count));
        }
        if (index - 2 < count) {
            return keys.get(index - 2);
        }
        return last != null && index == size() - 1 ? last : args.get(index - 2 - count);
    }
}
