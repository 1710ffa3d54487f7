package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.util.List;

/** The {@link HolderText} of one owner's entry on one master, and the request that stores it there. */
final class HolderDescription {
    private final Master master;
    private final LockKeys keys;
    private final String owner;

    private volatile byte[] text = ClientId.PROCESS;

    /**
     * The master has not confirmed the text. That includes a master that lacked the entry, because a write-back that is
     * already under way carries the earlier text.
     */
    private volatile boolean due;

    HolderDescription(Master master, LockKeys keys, String owner) {
        this.master = master;
        this.keys = keys;
        this.owner = owner;
    }

    byte[] text() {
        return text;
    }

    void change(byte[] newText, boolean alone) {
        text = newText;
        due = true;
        sendIfDue(alone);
    }

    void sendIfDue(boolean alone) {
        if (due) {
            List<byte[]> arguments = Master.arguments(Scripts.DESCRIBE, Bytes.of(owner), text);
            ScriptCall call = master.call(
                    Scripts.DESCRIBE, keys, keys.held(alone), arguments, 0, master.deadline(), CallMode.NON_BLOCKING);
            Futures.then(
                    master.run(call, failure -> {}, reply -> reply), reply -> answered(reply.text()), failure -> {});
        }
    }

    private void answered(String answer) {
        if (answer.equals("held")) {
            due = false;
        }
    }
}
