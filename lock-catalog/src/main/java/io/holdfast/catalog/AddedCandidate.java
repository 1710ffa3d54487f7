package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.LockKind;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.testkit.Layout;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A lock from an {@link AddedJar}. Whatever it says of its origin, it is {@link Origin#ADDED}. */
final class AddedCandidate implements Candidate {
    private final Candidate lock;
    private final Path jar;

    /**
     * Calls each descriptive method once, so that a lock whose description is faulty is refused before a run begins.
     */
    AddedCandidate(Candidate lock, Path jar) {
        this.lock = lock;
        this.jar = jar;
        Objects.requireNonNull(lock.id(), "id() returned null");
        Objects.requireNonNull(lock.guarantee(), "guarantee() returned null");
        Objects.requireNonNull(lock.features(), "features() returned null");
        Objects.requireNonNull(lock.store(), "store() returned null");
        Objects.requireNonNull(lock.redisKey("name"), "redisKey() returned null");
        for (Layout layout : Layout.values()) {
            if (lock.supports(layout)) {
                if (lock.store().isPresent() && !StoreCluster.supports(layout)) {
                    throw new IllegalArgumentException(
                            "supports() accepts " + layout.id() + ", on which only Redis runs");
                }
                for (LockKind kind : LockKind.values()) {
                    Objects.requireNonNull(lock.lacks(kind, layout), "lacks() returned null");
                }
            }
        }
    }

    Path jar() {
        return jar;
    }

    @Override
    public String id() {
        return lock.id();
    }

    @Override
    public String guarantee() {
        return lock.guarantee();
    }

    @Override
    public Set<Feature> features() {
        return lock.features();
    }

    @Override
    public Origin origin() {
        return Origin.ADDED;
    }

    @Override
    public Optional<Store> store() {
        return lock.store();
    }

    @Override
    public boolean supports(Layout layout) {
        return lock.supports(layout);
    }

    @Override
    public boolean isReentrant() {
        return lock.isReentrant();
    }

    @Override
    public Optional<String> lacks(LockKind kind, Layout layout) {
        return lock.lacks(kind, layout);
    }

    @Override
    public Optional<String> redisKey(String name) {
        return lock.redisKey(name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        return lock.nonDefaults(settings);
    }

    /** Libraries look for their plug-ins through the thread's class loader, which the client's threads inherit. */
    @Override
    public CandidateClient connect(Settings settings) {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(lock.getClass().getClassLoader());
        try {
            return Objects.requireNonNull(lock.connect(settings), "connect() returned null");
        } finally {
            thread.setContextClassLoader(usual);
        }
    }
}
