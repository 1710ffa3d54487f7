package io.holdfast.chaos.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One line of a history. A field that its type does not use is zero, false or empty, and is left out of the JSON.
 *
 * @param at {@link System#nanoTime()}, which on Linux and macOS is one clock for all JVMs of a host
 * @param actor the client; empty for the rig's own events
 * @param attempt with the actor, names one acquire call and the hold that came of it
 * @param token the fencing token, or zero from a lock that gives none
 * @param held whether the lock still claimed to be held when asked just after {@code at}, or a probe was granted
 * @param millis the lease asked for, the time allowed by a deadline, or the length of a probe's call
 * @param read the counter's value on which a write was based
 * @param replaced the counter's value which that write replaced
 * @param scope what an acquire call asked for, unless that was the plain lock
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Event(
        long at,
        Type type,
        String actor,
        String lock,
        long attempt,
        long token,
        boolean held,
        long millis,
        long read,
        long replaced,
        String note,
        @Nullable Scope scope) {

    /** What happened. */
    public enum Type {
        @JsonProperty("acquiring")
        ACQUIRING,
        @JsonProperty("acquired")
        ACQUIRED,
        /** The holder's own thread was let in again. This starts no new hold. */
        @JsonProperty("reentered")
        REENTERED,
        /** The holder's own thread was turned away. */
        @JsonProperty("self-blocked")
        SELF_BLOCKED,
        /** The call ended without the lock and without an error. */
        @JsonProperty("busy")
        BUSY,
        /** The call threw. */
        @JsonProperty("failed")
        FAILED,
        /** The holder asked its lock whether it is still held, or relied on a lock that cannot tell. */
        @JsonProperty("checked")
        CHECKED,
        /** The lock called back to say that it is lost. */
        @JsonProperty("lost")
        LOST,
        @JsonProperty("releasing")
        RELEASING,
        /** The release returned, or threw what the note says. */
        @JsonProperty("released")
        RELEASED,
        /** The protected resource took a write. */
        @JsonProperty("wrote")
        WROTE,
        /** The protected resource refused the holder's token. */
        @JsonProperty("fenced")
        FENCED,
        @JsonProperty("fault")
        FAULT,
        @JsonProperty("healed")
        HEALED,
        /** The actor's process is about to be stopped. */
        @JsonProperty("paused")
        PAUSED,
        /** The actor's process runs again. */
        @JsonProperty("resumed")
        RESUMED,
        /** A client differs from its lock's defaults, as the note says. */
        @JsonProperty("configured")
        CONFIGURED,
        /** No live client holds the lock. If none is granted it in the time allowed, a lease or more, it is stuck. */
        @JsonProperty("must-free")
        MUST_FREE,
        /** No client that can act holds the lock. If none is granted it in the time allowed, it is unavailable. */
        @JsonProperty("must-serve")
        MUST_SERVE,
        /** The fault cannot reach the lock's store, as the note says, so the scenario stops. */
        @JsonProperty("missed")
        MISSED,
        /** A call for a name that nobody has used has ended, or was given up. It counts for no verdict. */
        @JsonProperty("probed")
        PROBED,
        /** The run could not be played to its end. */
        @JsonProperty("aborted")
        ABORTED,
        /** The run was played to its end. */
        @JsonProperty("end")
        END
    }

    public Event {
        Objects.requireNonNull(type, "An event needs a type.");
        actor = Objects.requireNonNullElse(actor, "");
        lock = Objects.requireNonNullElse(lock, "");
        note = Objects.requireNonNullElse(note, "");
    }

    /** An event without a scope. */
    public Event(
            long at,
            Type type,
            String actor,
            String lock,
            long attempt,
            long token,
            boolean held,
            long millis,
            long read,
            long replaced,
            String note) {
        this(at, type, actor, lock, attempt, token, held, millis, read, replaced, note, null);
    }

    /** The start of a fault. Record it before the fault is applied. */
    public static Event fault(String what) {
        return ofRig(Type.FAULT, "", Duration.ZERO, what);
    }

    public static Event healed(String what) {
        return ofRig(Type.HEALED, "", Duration.ZERO, what);
    }

    public static Event paused(String actor) {
        return new Event(System.nanoTime(), Type.PAUSED, actor, "", 0, 0, false, 0, 0, 0, "");
    }

    public static Event resumed(String actor) {
        return new Event(System.nanoTime(), Type.RESUMED, actor, "", 0, 0, false, 0, 0, 0, "");
    }

    public static Event configured(String setting) {
        return ofRig(Type.CONFIGURED, "", Duration.ZERO, setting);
    }

    /** See {@link Type#MUST_FREE}. The occasion completes "granted 2 s after ...". */
    public static Event mustFree(String lock, Duration within, String occasion) {
        return ofRig(Type.MUST_FREE, lock, within, occasion);
    }

    /** See {@link Type#MUST_SERVE}. The occasion completes "granted 2 s after ...". */
    public static Event mustServe(String lock, Duration within, String occasion) {
        return ofRig(Type.MUST_SERVE, lock, within, occasion);
    }

    public static Event missed(String observation) {
        return ofRig(Type.MISSED, "", Duration.ZERO, observation);
    }

    /** {@code began} is on the clock of {@link #at}. */
    public static Event probed(long began, boolean granted) {
        long now = System.nanoTime();
        return new Event(now, Type.PROBED, "", "", 0, 0, granted, (now - began) / 1_000_000, 0, 0, "");
    }

    public static Event aborted(String why) {
        return ofRig(Type.ABORTED, "", Duration.ZERO, why);
    }

    public static Event end() {
        return ofRig(Type.END, "", Duration.ZERO, "");
    }

    private static Event ofRig(Type type, String lock, Duration within, String note) {
        return new Event(System.nanoTime(), type, "", lock, 0, 0, false, within.toMillis(), 0, 0, note);
    }
}
