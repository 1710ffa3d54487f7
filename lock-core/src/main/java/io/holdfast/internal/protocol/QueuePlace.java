package io.holdfast.internal.protocol;

import io.holdfast.LockHolder;
import io.holdfast.internal.protocol.WaitGroups.Group;
import io.holdfast.internal.protocol.WaitGroups.Renewal;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One owner's place in a lock's queue on one master: it gets the owner's messages, and keeps the owner in its wait group. */
final class QueuePlace implements WakeUpChannel.Receiver, WaitGroups.Member {
    private final Master master;
    private final LockSpec spec;
    private final String owner;
    private final OwnerListener listener;
    private final AtomicReference<@Nullable Group> group = new AtomicReference<>();

    private volatile boolean waiting;
    private volatile boolean hasWaited;
    private volatile boolean hearsRedisson;

    private volatile @Nullable Renewal renewal;
    private volatile @Nullable SentRequest refused;

    /** A message has come since the last request left. */
    private volatile boolean news;

    QueuePlace(Master master, LockSpec spec, String owner, OwnerListener listener) {
        this.master = master;
        this.spec = spec;
        this.owner = owner;
        this.listener = listener;
    }

    @Override
    public LockSpec spec() {
        return spec;
    }

    @Override
    public OwnerListener listener() {
        return listener;
    }

    /** Starts to listen before a request that may take a place, since a message can overtake the reply. Answers with the group lease for that request. */
    byte[] asking(AcquireRequest request) {
        waiting = true;
        news = false;
        refused = null;
        master.channel().register(owner, this);
        if (master.sharesKeysWithRedisson(spec) && request.ballot() == null) {
            hearsRedisson = true;
            master.redisson().register(spec, this);
        }
        Renewal next = master.waitGroups().renewalFor(this);
        renewal = next;
        if (next.group() != null) {
            moveTo(next.group());
        }
        return next.encode();
    }

    /** The master has refused the request. Unless that was a try, it has this owner in the lock's queue. */
    void refused(SentRequest sent, AcquireResult refusal) {
        if (sent.request().intent() != AcquireRequest.Intent.TRY) {
            queued(sent, refusal.value());
        }
        Group joined = group.get();
        if (joined != null) {
            joined.saw(refusal.holder());
        }
    }

    private void queued(SentRequest sent, long millisLeft) {
        hasWaited = true;
        Group joined = master.waitGroups().join(this);
        moveTo(joined);
        // A lock with no time left is as good as free.
        refused = millisLeft == 0 ? null : sent;
        sent.keepWatching();
        master.channel().open(spec.prefix());
        master.shardChannels().open(spec.keys());
        if (hearsRedisson) {
            master.redisson().keepListening(spec);
        }
        master.waitGroups().refused(joined, this, Objects.requireNonNull(renewal), sent.at(), millisLeft);
    }

    /** Whether the owner has ever had a place. */
    boolean hasWaited() {
        return hasWaited;
    }

    /** Whether nothing suggests that the lock has come free since it was refused. */
    boolean expectsRefusal() {
        return refused != null && !news;
    }

    /**
     * Whether the last refusal still stands, as the master is known to be up and has sent no message since. That spares a request at
     * the end of a wait, where very many may end together. It answers yes only once for each refusal, and never where a plain
     * Redisson lock may have been released unheard.
     */
    boolean takeStandingRefusal() {
        SentRequest sent = refused;
        Group joined = group.get();
        refused = null;
        return sent != null
                && !news
                && !hearsRedisson
                && master.channel().isConfirmed()
                && sent.subscription() == master.channel().subscriptionNumber()
                && sent.isEpochUnchanged()
                && (joined == null || !joined.takeTurnToAsk());
    }

    /** The holder by the last refusal of any member of the group, unless it may have gone since. */
    @Nullable
    LockHolder knownHolder() {
        Group joined = group.get();
        return joined == null ? null : joined.holder();
    }

    /** The group lease for the release of an owner that is about to leave. */
    byte[] groupLeaseAtRelease() {
        Group joined = group.get();
        return joined == null
                ? Bytes.NONE
                : master.waitGroups().renewalAtRelease(joined).encode();
    }

    /** The owner has the lock, or has given up. */
    void leave() {
        if (waiting) {
            waiting = false;
            refused = null;
            master.channel().unregister(owner);
            if (hearsRedisson) {
                master.redisson().unregister(spec, this);
            }
            leaveGroup(group.getAndSet(null));
        }
    }

    @Override
    public void offered(int requestNumber, long token) {
        news = true;
        listener.offered(requestNumber, token);
    }

    @Override
    public void woken(int requestNumber) {
        news = true;
        listener.woken(requestNumber);
    }

    @Override
    public void mayHaveChanged() {
        news = true;
        listener.mayHaveChanged();
    }

    private void moveTo(Group joined) {
        Group before = group.getAndSet(joined);
        if (!joined.equals(before)) {
            leaveGroup(before);
        }
        // A reply can come after the owner has left.
        if (!waiting) {
            leaveGroup(group.getAndSet(null));
        }
    }

    private void leaveGroup(@Nullable Group left) {
        if (left != null) {
            master.waitGroups().leave(left, this);
        }
    }
}
