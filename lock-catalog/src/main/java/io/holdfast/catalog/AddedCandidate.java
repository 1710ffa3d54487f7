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
    private final JarContext context;

    /**
     * Calls each descriptive method once, so that a lock whose description is faulty is refused before a run begins.
     */
    AddedCandidate(Candidate lock, Path jar) {
        this.lock = lock;
        this.jar = jar;
        context = new JarContext(lock.getClass().getClassLoader());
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
        return context.call(lock::id);
    }

    @Override
    public String guarantee() {
        return context.call(lock::guarantee);
    }

    @Override
    public Set<Feature> features() {
        return context.call(lock::features);
    }

    @Override
    public Origin origin() {
        return Origin.ADDED;
    }

    @Override
    public Optional<Store> store() {
        return context.call(lock::store).map(store -> new AddedStore(store, context));
    }

    @Override
    public boolean supports(Layout layout) {
        return context.call(() -> lock.supports(layout));
    }

    @Override
    public boolean isReentrant() {
        return context.call(lock::isReentrant);
    }

    @Override
    public Optional<String> lacks(LockKind kind, Layout layout) {
        return context.call(() -> lock.lacks(kind, layout));
    }

    @Override
    public Optional<String> redisKey(String name) {
        return context.call(() -> lock.redisKey(name));
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        return context.call(() -> lock.nonDefaults(settings));
    }

    @Override
    public CandidateClient connect(Settings settings) {
        try {
            CandidateClient client = context.call(() -> lock.connect(settings));
            return new AddedClient(Objects.requireNonNull(client, "connect() returned null"), context);
        } catch (NoClassDefFoundError e) {
            if (e.getCause() instanceof ClassNotFoundException missing) {
                throw new IllegalStateException("The added jar " + AddedJar.needs(missing), e);
            }
            throw e;
        }
    }
}
