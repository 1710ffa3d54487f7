package io.holdfast.candidates;

import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A lock that can be measured and put through faults. To add your own, implement this in a public class with a public
 * no-argument constructor, name it in {@code META-INF/services/io.holdfast.candidates.Candidate}, and give the jar to
 * {@code --add}. Only {@link #id}, {@link #guarantee} and {@link #connect} are required, and only the last may do I/O.
 */
public interface Candidate {

    /** Where a lock comes from. */
    enum Origin {
        /** One of this project's backends, which must keep its promises. */
        HOLDFAST,
        /** Somebody else's lock, set up as its manual advises. */
        RIVAL,
        /** A hand-rolled lock with a known flaw. Never use one in an application. */
        UNSAFE_LESSON,
        /** Admits everybody, to show that the rig notices. */
        CONTROL,
        /** From a user's jar. The rig sets this itself. */
        ADDED
    }

    /** The name on the command line and in reports: up to 40 lower-case letters, digits and hyphens. */
    String id();

    /** What the lock claims, in one line. */
    String guarantee();

    /**
     * The {@link #guarantee} in a form that fits beside a figure. A fault or workload that needs a feature which is
     * missing here, such as work that outlasts the lease, is not run.
     */
    default Set<Feature> features() {
        return isReentrant() ? Set.of(Feature.REENTRANT) : Set.of();
    }

    default Origin origin() {
        return Origin.RIVAL;
    }

    /** The servers that it keeps its locks in, for the rig to run. Empty for Redis, which the rig starts itself. */
    default Optional<Store> store() {
        return Optional.empty();
    }

    /** Whether it runs on these servers. By default it runs on one server only. */
    default boolean supports(Layout layout) {
        return layout == Layout.SINGLE;
    }

    /** Whether it claims that a holder can take its lock again. */
    default boolean isReentrant() {
        return true;
    }

    /** Why this kind of lock cannot be had on a supported layout, in one sentence; empty if it can. */
    default Optional<String> lacks(LockKind kind, Layout layout) {
        return switch (kind) {
            case PLAIN -> Optional.empty();
            case REENTRANT -> isReentrant() ? Optional.empty() : Optional.of("Its holder would wait for itself.");
            case ASYNC -> Optional.of("This candidate needs a thread for each waiter.");
            case READ_WRITE, HIERARCHY -> Optional.of("This candidate is a plain lock only.");
        };
    }

    /** The Redis key that exists while the lock of this name is held; empty if there is none. */
    default Optional<String> redisKey(String name) {
        return Optional.empty();
    }

    /**
     * How a client with these settings differs from the lock's own defaults, in a few words each. The length of the
     * lease is left out, since every lock is given the same. Unless overridden, it names every setting that was asked for.
     */
    default List<String> nonDefaults(Settings settings) {
        return NonDefaultSetting.describe(settings, NonDefaultSetting.values());
    }

    /**
     * Opens a client that shares nothing with any other, as a separate process would.
     *
     * @throws UnavailableException if the lock cannot start with its servers as they are
     */
    CandidateClient connect(Settings settings);
}
