package io.holdfast.internal.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.LockHolder;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.Precedence;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a client's waiters on one master ask again, and when.
 *
 * <p>The waiters for one key in one mode form a group. The group has a lease in the lock's queue, which keeps the places of all its
 * members and which a request by any of them renews. So only the oldest member polls. The client spreads a fixed number of polls a
 * second over its groups, and each request says how long the next may take. When the queue moves, Redis cuts long leases to two
 * seconds and tells their groups. That is the roll call, and a group that does not answer it is taken for dead.
 *
 * <p>The monitor guards the groups. Members are told to ask only after it has been left.
 */
final class WaitGroups {
    /** A group polls no more often than this times the number of groups, which keeps a client to 333 polls a second. */
    private static final long PERIOD_PER_GROUP = TimeUnit.MILLISECONDS.toNanos(3);

    /** For how long a group's lease outlasts the poll that is to renew it. */
    private static final long MARGIN_MILLIS = 1333;

    /** After a roll call the queue is likely to move again, and short leases spare it further calls. */
    private static final long SHORT_LEASES_FOR = TimeUnit.SECONDS.toNanos(2);

    /** The polls of a crowd fall due together on this grid, and so share a batch. */
    private static final long GRID = TimeUnit.MILLISECONDS.toNanos(50);

    /** How long a group still vouches for the lock's holder once it should have asked again. */
    private static final long HOLDER_KNOWN_FOR = TimeUnit.SECONDS.toNanos(1);

    /** In a message to a group, this stands where one to an owner has the request's number. */
    private static final int GROUP_GONE = 1;

    private final WakeUpChannel channel;
    private final Function<LockKeys, String> newId;
    private final Scheduler timer;

    @GuardedBy("this")
    private Map<Key, Group> byKey = new HashMap<>();

    @GuardedBy("this")
    private int generation;

    private volatile int count;

    /** A waiter, as its group sees it. */
    interface Member {
        LockSpec spec();

        OwnerListener listener();
    }

    /**
     * What one request promises.
     *
     * @param group null if the request keeps only its own place
     * @param period the nanoseconds within which the next request will follow
     */
    record Renewal(@Nullable Group group, long period) {
        /** The script's argument. */
        byte[] encode() {
            if (group == null) {
                return Bytes.NONE;
            }
            long millis = TimeUnit.NANOSECONDS.toMillis(period) + MARGIN_MILLIS;
            return Bytes.of(group.id + " " + millis + (group.stored ? " known" : ""));
        }
    }

    private record Key(LockKey lock, String mode, Precedence precedence) {
        static Key of(Member member) {
            return new Key(
                    member.spec().request().key(),
                    member.spec().modeName(member.spec().request().mode()),
                    member.spec().request().precedence());
        }
    }

    WaitGroups(WakeUpChannel channel, Function<LockKeys, String> newId, Scheduler timer) {
        this.channel = channel;
        this.newId = newId;
        this.timer = timer;
    }

    /**
     * The renewal that goes with a member's request. A waiter that is alone and polls often needs no group lease, which keeps the
     * usual request cheap. If the renewal has a group, the member has joined it.
     */
    Renewal renewalFor(Member member) {
        long shortest = member.spec().pollPeriod().toNanos();
        if (count == 0) {
            return new Renewal(null, shortest);
        }
        synchronized (this) {
            Group known = current().get(Key.of(member));
            // Without messages there is no roll call, and polls are the only way to learn of a release.
            boolean mayRest = channel.isConfirmed() && (known == null || System.nanoTime() - known.restsFrom > 0);
            long period = mayRest ? Math.max(shortest, count * PERIOD_PER_GROUP) : shortest;
            boolean alone = known == null || known.members.equals(Set.of(member));
            return new Renewal(alone && period == shortest ? null : join(member), period);
        }
    }

    /** Puts a member into the group of its key and mode, if it is not there yet. */
    synchronized Group join(Member member) {
        Group group = current()
                .computeIfAbsent(
                        Key.of(member),
                        key -> new Group(key, newId.apply(member.spec().keys()) + key.mode()));
        if (group.members.isEmpty()) {
            count = byKey.size();
            channel.register(group.id, group);
        }
        group.members.add(member);
        return group;
    }

    /**
     * Sets the group's next poll, after a member's request has been refused.
     *
     * @param millisLeft for how long the lock stays busy at most, if that is positive
     */
    void refused(Group group, Member member, Renewal renewal, long sentAt, long millisLeft) {
        long now = System.nanoTime();
        long due = sentAt + renewal.period();
        if (millisLeft > 0 && TimeUnit.NANOSECONDS.toMillis(due - now) > millisLeft) {
            due = now + TimeUnit.MILLISECONDS.toNanos(millisLeft + 1);
        }
        if (renewal.period() > member.spec().pollPeriod().toNanos()) {
            due += Math.floorMod(-due, GRID);
        }
        Member oldest;
        boolean newPoll;
        synchronized (this) {
            if (group.equals(renewal.group())) {
                group.stored = true;
            }
            oldest = group.oldest();
            newPoll = member.equals(oldest) || due - group.pollDue < 0 || group.pollDue - now < 0;
            if (newPoll) {
                group.pollDue = due;
            }
        }
        if (oldest != null && newPoll) {
            askAt(oldest, due);
        }
        if (!member.equals(oldest) && !(group.equals(renewal.group()) && channel.isConfirmed())) {
            // Its entry does not name this group yet, or it would not hear of an offer. So it must ask for itself.
            askAt(member, sentAt + member.spec().pollPeriod().toNanos());
        }
    }

    /** Takes a member out. If that was the one to poll, the next takes over. */
    void leave(Group group, Member member) {
        Member successor;
        long due;
        synchronized (this) {
            boolean wasOldest = member.equals(group.oldest());
            if (group.members.remove(member) && group.members.isEmpty()) {
                byKey.remove(group.key, group);
                count = byKey.size();
                channel.unregister(group.id);
            }
            successor = wasOldest ? group.oldest() : null;
            due = group.pollDue;
        }
        if (successor != null) {
            // The successor may give up within that call, and so on. From this thread that would overflow the stack.
            timer.after(0, () -> askAt(successor, due));
        }
    }

    /**
     * The renewal that goes with a member's release. There is none unless the group's poll is overdue, as when each member that is told
     * to make it has just given up.
     */
    synchronized Renewal renewalAtRelease(Group group) {
        boolean overdue = group.members.size() > 1 && group.pollDue - System.nanoTime() < 0;
        return new Renewal(overdue ? group : null, LockSpec.LONGEST_POLL_PERIOD.toNanos());
    }

    /** After an Error the groups may be half changed. Every waiter then starts again under a new ticket. */
    synchronized void restart() {
        byKey = new HashMap<>();
        count = 0;
    }

    /**
     * Whenever all the waiters ask again, they form new groups. A replica or a snapshot can bring back the entries of members that
     * have left, and these must lapse with their old group.
     */
    @GuardedBy("this")
    private Map<Key, Group> current() {
        if (generation != channel.generation()) {
            generation = channel.generation();
            restart();
        }
        return byKey;
    }

    private static void askAt(Member member, long due) {
        member.listener().askWithin(Duration.ofNanos(Math.max(1, due - System.nanoTime())));
    }

    /** One client's waiters for one key in one mode, oldest first. The monitor of its {@code WaitGroups} guards its fields. */
    final class Group implements WakeUpChannel.Receiver {
        private final Key key;
        private final String id;
        private final Set<Member> members = new LinkedHashSet<>(2);
        private long pollDue = System.nanoTime();
        private long restsFrom = pollDue - 1;

        /** Redis has had the group, as far as the client knows. It is read without the monitor. */
        private volatile boolean stored;

        private @Nullable LockHolder holder;
        private long holderSeenAt;
        private long turnTakenAt = pollDue;

        private Group(Key key, String id) {
            this.key = key;
            this.id = id;
        }

        void saw(@Nullable LockHolder refusedBy) {
            synchronized (WaitGroups.this) {
                holder = refusedBy;
                holderSeenAt = System.nanoTime();
            }
        }

        /**
         * Whether a member whose time is up should ask all the same. While a crowd times out, each that is told to poll has just left, so
         * a few must ask for the rest to know the holder.
         */
        boolean takeTurnToAsk() {
            synchronized (WaitGroups.this) {
                long now = System.nanoTime();
                boolean due = members.size() > 1 && now - pollDue > 0 && now - turnTakenAt > HOLDER_KNOWN_FOR / 4;
                turnTakenAt = due ? now : turnTakenAt;
                return due;
            }
        }

        /** A change of holder brings a poll forward by the roll call, so the last one seen stands until a poll is overdue. */
        @Nullable
        LockHolder holder() {
            synchronized (WaitGroups.this) {
                long now = System.nanoTime();
                if (holder == null || (now - pollDue > HOLDER_KNOWN_FOR && now - holderSeenAt > HOLDER_KNOWN_FOR)) {
                    return null;
                }
                Duration age = holder.token() == 0 ? holder.age() : holder.age().plusNanos(now - holderSeenAt);
                return new LockHolder(
                        holder.process(),
                        holder.token(),
                        age,
                        holder.thread().orElse(null),
                        holder.traceId().orElse(null));
            }
        }

        /** The roll call, or with {@link #GROUP_GONE} the news that the members have lost their places. */
        @Override
        public void woken(int requestNumber) {
            if (requestNumber == GROUP_GONE) {
                takeStoredMembers().forEach(member -> member.listener().mayHaveChanged());
                return;
            }
            Member oldest;
            synchronized (WaitGroups.this) {
                pollDue = System.nanoTime();
                restsFrom = pollDue + SHORT_LEASES_FOR;
                oldest = oldest();
            }
            if (oldest != null) {
                oldest.listener().mayHaveChanged();
            }
        }

        /** Each request that was under way brings the same news, and only the first is acted on. */
        private List<Member> takeStoredMembers() {
            synchronized (WaitGroups.this) {
                List<Member> placed = stored ? List.copyOf(members) : List.of();
                stored = false;
                return placed;
            }
        }

        private @Nullable Member oldest() {
            return members.isEmpty() ? null : members.iterator().next();
        }
    }
}
