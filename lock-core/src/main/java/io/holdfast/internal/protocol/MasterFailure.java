package io.holdfast.internal.protocol;

import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Unavailable;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What went wrong on one master, in words for the user. Redlock expects some, so it has no stack trace to pay for. */
public final class MasterFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Matched in order, anywhere in the text: an error inside a script does not start with its code, and an ACL denial
     * there has none. Denials come first, because they quote keys, which may contain any of the other words.
     */
    private static final List<KnownError> KNOWN_ERRORS = List.of(
            new KnownError(
                    "WRONGPASS|NOAUTH|invalid password|without any password|no password is set",
                    Reason.ACCESS_DENIED,
                    "refused the login. Check the user and password"),
            new KnownError(
                    "NOPERM|ACL failure|user executing the script|no permissions",
                    Reason.ACCESS_DENIED,
                    "denied access. Give the user the documented ACL rights"),
            new KnownError(
                    "WRONGTYPE",
                    Reason.WRONG_TYPE,
                    "has a key of another type at the lock's name. Use another name or key prefix"),
            new KnownError("OOM", Reason.OUT_OF_MEMORY, "is out of memory. Free some, or raise maxmemory"),
            new KnownError("NOREPLICAS", Reason.NOT_ACKNOWLEDGED, "has fewer replicas than min-replicas-to-write"),
            new KnownError("^RESTARTED", Reason.RECOVERING, "has restarted behind a proxy, so its vote does not count"),
            new KnownError(
                    "MISCONF",
                    Reason.UNREACHABLE,
                    "takes no writes until it can write to its disk again. Its log says why"),
            new KnownError(
                    "READONLY|LOADING|BUSY|MASTERDOWN|TRYAGAIN|CLUSTERDOWN|UNBLOCKED|NOSCRIPT|max number of clients"
                            + "|WAIT cannot be used with",
                    Reason.UNREACHABLE,
                    "cannot take writes now"),
            new KnownError(
                    "MOVED|ASK|CROSSSLOT",
                    Reason.MISCONFIGURED,
                    "is one node of a Redis Cluster. Use Topology.cluster, or a cluster client"),
            new KnownError(
                    "cluster support disabled",
                    Reason.MISCONFIGURED,
                    "is not in cluster mode. Use Topology.single, or a client for one server"),
            new KnownError(
                    "not allowed from script\\w*",
                    Reason.MISCONFIGURED,
                    "forbids a command inside scripts, most likely TIME, which locks need for their leases and tokens"),
            new KnownError(
                    "bad lua script for redis cluster",
                    Reason.MISCONFIGURED,
                    "is a proxy that wants each key spelled out in a script. Set its parameter script_check_enable to 0"));

    private final Reason reason;

    public MasterFailure(Reason reason, String sentence, @Nullable Throwable cause) {
        super(sentence, cause, false, false);
        this.reason = reason;
    }

    public static MasterFailure of(String address, Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        if (cause instanceof MasterFailure known) {
            return known;
        }
        String server = "Redis at " + address + " ";
        String detail = " (" + Text.quote(String.valueOf(cause.getMessage())) + ").";
        if (!(cause instanceof NodeException node)) {
            return new MasterFailure(
                    Reason.MISCONFIGURED, server + "gave an answer that makes no sense" + detail, cause);
        }
        return switch (node.kind()) {
            case NOT_SENT -> new MasterFailure(Reason.UNREACHABLE, server + "cannot be reached" + detail, node);
            case CONNECTION_LOST ->
                new MasterFailure(Reason.UNREACHABLE, server + "dropped the connection" + detail, node);
            case TIMED_OUT -> new MasterFailure(Reason.UNREACHABLE, server + "did not answer in time" + detail, node);
            case REFUSED ->
                KNOWN_ERRORS.stream()
                        .filter(error -> error.matches(String.valueOf(node.getMessage())))
                        .findFirst()
                        .map(error -> new MasterFailure(error.reason, server + error.meaning + detail, node))
                        .orElseGet(() ->
                                new MasterFailure(Reason.MISCONFIGURED, server + "refused the request" + detail, node));
        };
    }

    static MasterFailure recovering(String address) {
        return recovering(address, "");
    }

    static MasterFailure recovering(String address, Epoch closed) {
        return recovering(address, ", which is another " + closed.closedMillis() + " ms at least");
    }

    private static MasterFailure recovering(String address, String timeLeft) {
        return new MasterFailure(
                Reason.RECOVERING,
                "Redis at " + address
                        + " is new, or may have lost locks in a restart, a failover or a flush. It grants "
                        + "none until their holders have had time to write them back" + timeLeft + ".",
                null);
    }

    static MasterFailure otherPermits(int asked, long inUse) {
        return new MasterFailure(
                Reason.PERMITS_DIFFER,
                "this caller gives the semaphore " + asked + " permits, but others hold or await it with " + inUse
                        + ". Use one number everywhere. It can change once nobody holds or awaits a permit.",
                null);
    }

    public static MasterFailure silent(String address) {
        return new MasterFailure(Reason.UNREACHABLE, "Redis at " + address + " did not answer in time.", null);
    }

    /** Null unless the server has refused WAIT for a permanent reason. */
    static @Nullable MasterFailure ofWait(String address, ScriptReply reply) {
        String error = reply.waitError();
        if (error == null) {
            return null;
        }
        Reason reason = of(address, new NodeException(NodeException.Kind.REFUSED, error, null))
                .reason();
        String remedy = reason == Reason.ACCESS_DENIED
                ? "Give the user the documented ACL rights"
                : "Leave withReplicaAcks unset on this server";
        return reason.isTransient()
                ? null
                : new MasterFailure(
                        reason,
                        "Redis at " + address + " refuses WAIT, which replica acks need. " + remedy + " ("
                                + Text.quote(error) + ").",
                        null);
    }

    static String lastWriterWins(String address, ServerInfo server) {
        return "Redis at " + address + " is " + server.multiWriter()
                + ", where the last writer wins, so two clients can " + "each be granted the same lock.";
    }

    /** For a server that {@linkplain ServerInfo#isUnsafe is unsafe}. */
    static MasterFailure unsafe(String address, ServerInfo server) {
        if (server.multiWriter() != null) {
            return new MasterFailure(
                    Reason.MISCONFIGURED,
                    lastWriterWins(address, server) + " Keep locks on a database with one master. If the locks only "
                            + "save work, a recovery grace of zero accepts this server.",
                    null);
        }
        return new MasterFailure(
                Reason.MISCONFIGURED,
                "Redis at " + address + " has maxmemory-policy " + server.evictionPolicy() + ", so it can evict a held "
                        + "lock and let in a second holder. Set maxmemory-policy to noeviction or volatile-lru. If the locks only "
                        + "save work, a recovery grace of zero accepts this server.",
                null);
    }

    public Reason reason() {
        return reason;
    }

    LockUnavailableException about(String name) {
        return Unavailable.lock(name, reason, String.valueOf(getMessage()), getCause());
    }

    public LockUnavailableException aboutAllLocks() {
        return Unavailable.allLocks(reason, String.valueOf(getMessage()), getCause());
    }

    LockUnavailableException whileConnecting() {
        return new LockUnavailableException(reason, "Locks cannot work: " + getMessage(), getCause());
    }

    private record KnownError(Pattern words, Reason reason, String meaning) {
        KnownError(String words, Reason reason, String meaning) {
            this(Pattern.compile("\\b(" + words + ")\\b"), reason, meaning);
        }

        boolean matches(String error) {
            return words.matcher(error).find();
        }
    }
}
