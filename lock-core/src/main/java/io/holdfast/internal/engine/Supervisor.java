package io.holdfast.internal.engine;

import io.holdfast.internal.util.Bugs;
import io.holdfast.internal.util.Errors;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks a few times a second for what sets no alarm: an Error in the library, a suspension of the machine, a stalled window, a pool without a thread. */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long RESTART_PAUSE = 500 * Nanos.MILLISECOND;

    private final EngineContext context;
    private final KeyTable table;
    private int errorsSeen = Errors.count();
    private long suspensionSeen;
    private long restartedAt;

    Supervisor(EngineContext context, KeyTable table) {
        this.context = context;
        this.table = table;
        this.restartedAt = context.now() - RESTART_PAUSE;
    }

    /** For the timer's thread. An Error in a restart counts like any other, so the restart is repeated. */
    void poll() {
        int errors = Errors.count();
        if (errors != errorsSeen && Nanos.reached(context.now(), restartedAt + RESTART_PAUSE)) {
            errorsSeen = errors;
            restartedAt = context.now();
            restart();
        }
        long suspended = context.suspensions().total();
        if (suspended != suspensionSeen) {
            suspensionSeen = suspended;
            table.renewAll();
        }
        context.windows().forEach(RequestWindow::poll);
        context.executors().keepRunning();
    }

    /**
     * An Error may have left any state half changed, and no code can guard each call and allocation. So the client keeps what it
     * must, its held locks and its open calls, and makes all the rest anew.
     */
    void restart() {
        List<OpenCalls.Call> calls = context.calls().all();
        calls.forEach(OpenCalls.Call::suspend);
        Bugs.contain(context.backend()::restart);
        context.windows().forEach(RequestWindow::restart);
        table.restart();
        calls.forEach(call -> Bugs.contain(call::resume));
        Throwable error = Errors.takeUnlogged();
        context.executors()
                .warnings()
                .execute(() -> LOG.warn(
                        "An Error interrupted the lock client, so it has restarted. Its held locks are kept, and waiting calls ask again.",
                        error));
    }
}
