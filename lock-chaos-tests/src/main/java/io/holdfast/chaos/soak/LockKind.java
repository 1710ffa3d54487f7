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

/** The kinds of lock, and a seeded choice of what to ask of each. They all meet on the same names. */
public enum LockKind {
    PLAIN("plain"),
    FAIR("fair"),
    READ_WRITE("read-write"),
    PATH("path"),
    MULTI_NAME("multi-name");

    private static final List<String> BRANCHES = List.of("left", "right");
    private static final int DEEPEST = 3;
    private static final int MOST_NAMES = 4;

    private final String id;

    LockKind(String id) {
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

    /** The path, or a random one below it, that has none below itself. */
    static List<String> leafOf(List<String> path, SplittableRandom dice) {
        List<String> leaf = new ArrayList<>(path);
        while (leaf.size() < DEEPEST) {
            leaf.add(Dice.one(BRANCHES, dice));
        }
        return leaf;
    }

    public String id() {
        return id;
    }

    /** Something to ask for, on these names or below them. */
    public Scope draw(List<String> names, SplittableRandom dice) {
        List<String> root = List.of(Dice.one(names, dice));
        return switch (this) {
            case PLAIN -> Scope.writing(root);
            case FAIR -> new Scope(List.of(root), dice.nextInt(4) == 0);
            case READ_WRITE -> new Scope(List.of(root), dice.nextInt(4) > 0);
            case PATH ->
                new Scope(List.of(leafOf(root, dice).subList(0, dice.nextInt(1, DEEPEST + 1))), dice.nextInt(3) == 0);
            case MULTI_NAME -> Scope.allOf(Dice.some(names, MOST_NAMES, dice));
        };
    }

    public DistributedLock lock(LockClient client, Scope scope, LockOptions options) {
        if (this == MULTI_NAME) {
            return client.lockAll(
                    scope.paths().stream().map(path -> path.get(0)).toList(), options);
        }
        LockPath path = LockPath.of(scope.paths().get(0).toArray(String[]::new));
        LockOptions asked = options.withFair(this == FAIR);
        return scope.shared() ? client.readWriteLock(path, asked).read() : client.lock(path, asked);
    }

    /** The counter of the protected resource that a holder of this scope works on. */
    String counterOf(Scope scope, SplittableRandom dice) {
        List<String> path = Dice.one(scope.paths(), dice);
        return String.join("/", this == PATH ? leafOf(path, dice) : path);
    }

    /** Something less that a writer can keep as it lets go: the read side, or a path below. */
    Optional<Scope> narrower(Scope scope, SplittableRandom dice) {
        if (scope.shared() || this == PLAIN || this == MULTI_NAME) {
            return Optional.empty();
        }
        List<String> path = scope.paths().get(0);
        return Optional.of(
                this == PATH && path.size() < DEEPEST
                        ? new Scope(List.of(leafOf(path, dice)), dice.nextBoolean())
                        : Scope.reading(path));
    }
}
