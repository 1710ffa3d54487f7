package io.holdfast.chaos.errors;

import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.holdfast.Topology;
import io.holdfast.chaos.rig.ChildJvm;
import io.holdfast.chaos.scale.Carrier;
import io.holdfast.internal.scope.LockScope;
import io.holdfast.internal.util.Errors;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.Deployment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Jedis;

/**
 * A JVM whose lock clients meet Errors. Its arguments are a backend, a kind of topology and the servers. It answers each order with
 * the line "ok" and a count, or "failed" and what went wrong.
 */
final class Victim {
    private static final Duration WAIT = Duration.ofSeconds(15);

    private static final Duration PATIENCE_FOR_A_STEP = Duration.ofSeconds(1);

    /** It outlasts every wait, so that a lock which an Error has left behind shows. */
    private static final LockOptions LONG = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(60)));

    private static final LockOptions SHORT = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(9)));

    private final Carrier carrier;
    private final boolean redlock;
    private final RedisEndpoint server;
    private final LockClient alice;
    private final LockClient bob;
    private final LockHandle bystander;

    /** It lives on, so the end of a thread frees no lock here. */
    private final ExecutorService caller = Executors.newSingleThreadExecutor();

    private int rounds;
    private List<byte[]> ballast;

    private Victim(Carrier carrier, Topology topology) throws InterruptedException {
        this.carrier = carrier;
        redlock = topology.kind() == Topology.Kind.REDLOCK;
        server = topology.endpoints().get(0);
        String prefix = "victim-" + ProcessHandle.current().pid() + ":";
        alice = LockClient.builder(carrier.backend(topology))
                .keyPrefix(prefix)
                .defaultOptions(LONG)
                .build();
        bob = LockClient.builder(carrier.backend(topology))
                .keyPrefix(prefix)
                .defaultOptions(LONG)
                .build();
        bystander = alice.lock("bystander", SHORT.withReentrant(false)).acquire(WAIT);
    }

    public static void main(String[] arguments) throws InterruptedException {
        String[] uris = List.of(arguments).subList(2, arguments.length).toArray(String[]::new);
        Topology topology = switch (Topology.Kind.valueOf(arguments[1])) {
            case SINGLE -> Topology.single(uris[0]);
            case SENTINEL -> Topology.sentinel(Deployment.MASTER_NAME, uris);
            case CLUSTER -> Topology.cluster(uris);
            case REDLOCK -> Topology.redlock(uris);
        };
        Victim victim = new Victim(Carrier.valueOf(arguments[0]), topology);
        ChildJvm.obey(order -> {
            try {
                System.out.println("ok " + victim.obey(order.split(" ")));
            } catch (Exception | AssertionError failure) {
                failure.printStackTrace();
                System.out.println("failed " + failure);
            }
        });
    }

    private int obey(String[] order) throws Exception {
        int count = switch (order[0]) {
            case "inject" -> inject(Long.parseLong(order[1]), Integer.parseInt(order[2]), order[3]);
            case "heap" -> fillHeap();
            case "crowded" -> restartWithoutNewConnections();
            default -> overflowStack();
        };
        checkRenewalAndLoss();
        return count;
    }

    /** Throws an Error at each of a seeded choice of steps, and answers with how many were thrown. */
    private int inject(long seed, int most, String only) throws Exception {
        useEveryWay();
        List<String> steps = new ArrayList<>(ErrorAgent.stepsOf(() -> uncheck(this::useEveryWay)));
        steps.removeIf(step -> !step.matches(only));
        Collections.shuffle(steps, new Random(seed));
        int thrown = 0;
        for (String step : steps.subList(0, Math.min(most, steps.size()))) {
            ErrorAgent.arm(step);
            try {
                // Some steps are taken only now and then, such as those of a timer or of a rare race.
                long giveUpAt = System.nanoTime() + PATIENCE_FOR_A_STEP.toNanos();
                int failed = useEveryWay();
                while (ErrorAgent.isArmed() && failed == 0 && System.nanoTime() - giveUpAt < 0) {
                    failed = useEveryWay();
                }
                thrown += ErrorAgent.disarm() ? 1 : 0;
                require(failed <= 1, failed + " calls failed");
                checkUsable(names(rounds));
            } catch (Exception | AssertionError failure) {
                throw new AssertionError("After an Error at " + step + ": " + failure, failure);
            }
        }
        System.err.println(thrown + " Errors thrown, of " + steps.size() + " steps");
        return thrown;
    }

    /** Answers with how many of the uses failed. None may hang. */
    private int useEveryWay() throws Exception {
        List<String> names = names(++rounds);
        String name = names.get(0);
        List<Callable<Object>> uses = new ArrayList<>();
        uses.add(() -> alice.lock(name).withLock(WAIT, () -> alice.lock(name).withLock(WAIT, () -> "re-entry")));
        uses.add(() -> handOver(bob.lock(name), alice.lock(name)));
        uses.add(() -> handOver(alice.lock(name), alice.lock(name)));
        uses.add(() -> resultOf(alice.lock(name).withLockAsync(WAIT, CompletableFuture::completedFuture)));
        uses.add(() -> resultOf(resultOf(LockScope.acquire(alice.lock(name), WAIT, null))
                .handle()
                .closeAsync()));
        uses.add(() -> alice.lockAll(names).withLock(WAIT, () -> "several"));
        if (carrier != Carrier.REDISSON) {
            uses.add(() -> alice.lock(LockPath.of(names.get(1), "child")).withLock(WAIT, () -> "path"));
        }
        if (!redlock) {
            uses.add(() -> handOver(bob.semaphore(name, 1), alice.semaphore(name, 1)));
        }
        uses.add(
                () -> alice.lock(name, LONG.withMinHold(Duration.ofMillis(100))).withLock(WAIT, () -> "minimum hold"));
        int failed = 0;
        for (Callable<Object> use : uses) {
            failed += caller.submit(() -> fails(use)).get(2 * WAIT.toSeconds(), TimeUnit.SECONDS) ? 1 : 0;
        }
        return failed;
    }

    private static boolean fails(Callable<Object> use) throws Exception {
        try {
            use.call();
            return false;
        } catch (OutOfMemoryError | LockUnavailableException thatCall) {
            return true;
        }
    }

    private static <T> T resultOf(CompletableFuture<T> call) throws Exception {
        try {
            return call.get();
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof Error error) {
                throw error;
            }
            throw (Exception) failed.getCause();
        }
    }

    /** The second caller is waiting when the first one closes. */
    private Object handOver(DistributedLock first, DistributedLock second) throws Exception {
        CompletableFuture<LockHandle> next;
        LockHandle held = first.acquire(WAIT);
        try {
            next = second.acquireAsync(WAIT);
            TimeUnit.MILLISECONDS.sleep(3);
        } catch (OutOfMemoryError thatCall) {
            held.close();
            throw thatCall;
        }
        try {
            held.close();
        } finally {
            LockHandle successor = resultOf(next);
            resultOf(successor.closeAsync());
            require(successor.token() > held.token(), "the token did not rise");
        }
        return held;
    }

    private static List<String> names(int round) {
        return List.of(round + "a", round + "b", round + "c");
    }

    /** Both clients can take the names, so neither has kept one, and the unrelated holder still has its lock. */
    private void checkUsable(List<String> names) throws Exception {
        for (LockClient client : List.of(alice, bob)) {
            caller.submit(() -> client.lockAll(names).withLock(WAIT, () -> "usable"))
                    .get(2 * WAIT.toSeconds(), TimeUnit.SECONDS);
        }
        bystander.ensureHeld();
    }

    /** A restart keeps the connections that work until it has new ones. */
    private int restartWithoutNewConnections() throws Exception {
        LockHandle held = alice.lock("kept", LONG.withLease(Lease.renewing(Duration.ofSeconds(3))))
                .acquire(WAIT);
        try (Jedis admin = new Jedis(server.host(), server.port())) {
            admin.configSet("maxclients", "1");
            Errors.occurred = true;
            TimeUnit.SECONDS.sleep(5);
            admin.configSet("maxclients", "1000");
        }
        held.close();
        return 1;
    }

    private int fillHeap() throws Exception {
        List<Thread> workers = new ArrayList<>();
        long end = System.nanoTime() + Duration.ofSeconds(3).toNanos();
        for (String name : names(0)) {
            workers.add(new Thread(() -> lockUntil(end, alice.lock(name), bob.lock(name))));
        }
        workers.forEach(Thread::start);
        int failures = 0;
        ballast = new LinkedList<>();
        for (int size = 1 << 20; System.nanoTime() - end < 0; ) {
            try {
                ballast.add(new byte[size]);
            } catch (OutOfMemoryError full) {
                failures++;
                size /= 16;
            }
        }
        ballast = null;
        for (Thread worker : workers) {
            worker.join(2 * WAIT.toMillis());
            require(!worker.isAlive(), "a caller hangs at " + List.of(worker.getStackTrace()));
        }
        checkUsable(names(0));
        return failures;
    }

    private static void lockUntil(long end, DistributedLock one, DistributedLock other) {
        for (int turn = 0; System.nanoTime() - end < 0; turn++) {
            try {
                (turn % 2 == 0 ? one : other).acquire(Duration.ofMillis(20)).close();
            } catch (InterruptedException | RuntimeException | OutOfMemoryError thatCall) {
                Thread.yield();
            }
        }
    }

    /** Each run starts one frame deeper, so the stack ends at another point of the library. */
    private int overflowStack() throws Exception {
        int overflows = 0;
        for (int offset = 0; offset < 12; offset++) {
            List<String> names = names(++rounds);
            int frames = offset;
            overflows += caller.submit(() -> overflows(alice.lock(names.get(0)), frames))
                            .get(4 * WAIT.toSeconds(), TimeUnit.SECONDS)
                    ? 1
                    : 0;
            checkUsable(names);
        }
        return overflows;
    }

    private static boolean overflows(DistributedLock lock, int framesFirst) throws InterruptedException {
        if (framesFirst > 0) {
            return overflows(lock, framesFirst - 1);
        }
        try {
            recurse(lock);
            return false;
        } catch (StackOverflowError expected) {
            return true;
        }
    }

    private static void recurse(DistributedLock lock) throws InterruptedException {
        lock.acquire(WAIT).close();
        recurse(lock);
    }

    /** New locks are renewed, a loss is told, and a client can be closed. */
    private void checkRenewalAndLoss() throws Exception {
        LockOptions options = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(3)));
        LockHandle held = alice.lock("renewed", options).acquireAsync(WAIT).get();
        CompletableFuture<Object> told = new CompletableFuture<>();
        held.onLost(told::complete);
        TimeUnit.SECONDS.sleep(4);
        held.ensureHeld();
        bystander.ensureHeld();
        require(bob.forceRelease("renewed", held.token()), "Redis does not have the lock");
        told.get(WAIT.toSeconds(), TimeUnit.SECONDS);
        caller.submit(bob::close).get(WAIT.toSeconds(), TimeUnit.SECONDS);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    private static void uncheck(Callable<?> work) {
        try {
            work.call();
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }
}
