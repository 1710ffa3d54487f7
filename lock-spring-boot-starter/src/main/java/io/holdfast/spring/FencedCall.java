package io.holdfast.spring;

import io.holdfast.LockHandle;
import io.holdfast.jdbc.internal.RaisedFence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A running call of a fenced method. Every transaction that its thread begins meanwhile must pass its fence. */
final class FencedCall {
    private static final ThreadLocal<List<FencedCall>> RUNNING = new ThreadLocal<>();

    private final InvocationLock hold;
    private final Locked.Mode mode;
    private final Duration idleTimeout;
    private final Map<DataSource, RaisedFence> raisedAhead = new HashMap<>(2);
    private @Nullable Runnable afterLateRaise;

    FencedCall(InvocationLock hold, Locked.Mode mode, Duration idleTimeout) {
        this.hold = hold;
        this.mode = mode;
        this.idleTimeout = idleTimeout;
    }

    /** The outermost first. */
    static List<FencedCall> running() {
        List<FencedCall> calls = RUNNING.get();
        return calls == null ? List.of() : calls;
    }

    @Nullable
    Object run(FencedMethod.Body body) throws Throwable {
        List<FencedCall> outer = running();
        List<FencedCall> all = new ArrayList<>(outer);
        if (!all.contains(this)) {
            all.add(this);
        }
        RUNNING.set(all);
        try {
            return body.run();
        } finally {
            if (outer.isEmpty()) {
                RUNNING.remove();
            } else {
                RUNNING.set(outer);
            }
        }
    }

    /** Whether this call's fence keeps out every holder that such a call's would. */
    boolean covers(LockTarget target, Locked.Mode wanted) {
        return (mode != Locked.Mode.READ || wanted == Locked.Mode.READ)
                && target.paths().stream().allMatch(hold.target()::covers);
    }

    /** All the paths below a root use that root's row. */
    List<String> roots() {
        return hold.target().paths().stream()
                .map(path -> path.segments().get(0))
                .toList();
    }

    LockHandle handle() {
        return hold.handle();
    }

    Duration idleTimeout() {
        return idleTimeout;
    }

    /** The databases in which the fence has been raised by a transaction of its own, which has committed. */
    Map<DataSource, RaisedFence> raisedAhead() {
        return raisedAhead;
    }

    /** Repeats this check of the arguments once the next transaction has raised the fence, which may wait for a commit. */
    void afterLateRaise(Runnable check) {
        afterLateRaise = check;
    }

    void raisedLate() {
        Runnable check = afterLateRaise;
        afterLateRaise = null;
        if (check != null) {
            check.run();
        }
    }
}
