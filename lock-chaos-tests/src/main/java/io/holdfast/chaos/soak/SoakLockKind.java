package io.holdfast.chaos.soak;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.chaos.history.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** The kinds of lock, and a seeded choice of what to ask of each. All kinds contend for the same names. */
public enum SoakLockKind {
    PLAIN("plain"),
    FAIR("fair"),
    READ_WRITE("read-write"),
    PATH("path"),
    MULTI_NAME("multi-name"),
    SEMAPHORE("semaphore");

    private static final List<String> BRANCHES = List.of("left", "right");
    private static final int DEEPEST = 3;
    private static final int MOST_NAMES = 4;
    private static final int PERMITS = 2;

    private final String id;

    SoakLockKind(String id) {
        this.id = id;
    }

    /** Every path that can be drawn below this name. */
    public static List<List<String>> pathsBelow(String root) {
        List<List<String>> paths = new ArrayList<>();
        for (String branch : BRANCHES) {
            paths.add(List.of(root, branch));
            BRANCHES.forEach(leaf -> paths.add(List.of(root, branch, leaf)));
        }
        return paths;
    }

    /** A random leaf below this path, or the path itself if it is a leaf. */
    static List<String> leafOf(List<String> path, SplittableRandom random) {
        List<String> leaf = new ArrayList<>(path);
        while (leaf.size() < DEEPEST) {
            leaf.add(RandomChoice.one(BRANCHES, random));
        }
        return leaf;
    }

    public String id() {
        return id;
    }

    public boolean worksUnderRedlock() {
        return this != FAIR && this != SEMAPHORE;
    }

    /** Something to ask for, on these names or below them. */
    public Scope draw(List<String> names, SplittableRandom random) {
        List<String> root = List.of(RandomChoice.one(names, random));
        return switch (this) {
            case PLAIN -> Scope.writing(root);
            case FAIR -> new Scope(List.of(root), random.nextInt(4) == 0);
            case READ_WRITE -> new Scope(List.of(root), random.nextInt(4) > 0);
            case PATH ->
                new Scope(
                        List.of(leafOf(root, random).subList(0, random.nextInt(1, DEEPEST + 1))),
                        random.nextInt(3) == 0);
            case MULTI_NAME -> Scope.allOf(RandomChoice.some(names, MOST_NAMES, random));
            case SEMAPHORE -> Scope.permitOf(root.get(0), PERMITS);
        };
    }

    public DistributedLock lock(LockClient client, Scope scope, LockOptions options) {
        if (this == MULTI_NAME) {
            return client.lockAll(
                    scope.paths().stream().map(path -> path.get(0)).toList(), options);
        }
        if (this == SEMAPHORE) {
            return client.semaphore(scope.paths().get(0).get(0), scope.permits(), options);
        }
        LockPath path = LockPath.of(scope.paths().get(0).toArray(String[]::new));
        LockOptions asked = options.withFair(this == FAIR);
        return scope.shared() ? client.readWriteLock(path, asked).read() : client.lock(path, asked);
    }

    /** The counter of the protected resource that a holder of this scope works on. */
    String counterOf(Scope scope, SplittableRandom random) {
        List<String> path = RandomChoice.one(scope.paths(), random);
        return String.join("/", this == PATH ? leafOf(path, random) : path);
    }

    /** A narrower hold that a writer can keep when it releases its own: the read side, or a path below. */
    Optional<Scope> narrower(Scope scope, SplittableRandom random) {
        if (scope.shared() || this == PLAIN || this == MULTI_NAME) {
            return Optional.empty();
        }
        List<String> path = scope.paths().get(0);
        return Optional.of(
                this == PATH && path.size() < DEEPEST
                        ? new Scope(List.of(leafOf(path, random)), random.nextBoolean())
                        : Scope.reading(path));
    }
}
