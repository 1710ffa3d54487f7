package io.holdfast.testkit;

import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.util.List;

/** A way to run {@code redis-server} with this machine's loopback and a workspace's files. */
interface Launcher {
    Running launch(Workspace workspace, List<String> arguments) throws IOException;

    /** One run of a server. */
    interface Running {
        boolean isAlive();

        /** Sends a signal, named without its SIG. */
        void signal(String name);

        /** Sends SIGKILL, and returns once the process has gone. */
        void kill();

        String log();
    }
}
