package io.holdfast.compat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import io.holdfast.spi.LockBackend;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The program behind a {@link Peer}. It runs on either build's jars, so beyond the release's API it may use only what {@link Kind#PERMIT} needs. It answers
 * each line of input with one line, and exits at the first failure.
 */
final class PeerMain {
    static final String BUSY = "busy";
    static final String DONE = "done";
    private static final Duration WAIT = Duration.ofSeconds(30);

    private final LockClient locks;
    private final List<CompletableFuture<LockHandle>> requests = new ArrayList<>();
    private LockHandle held;

    private PeerMain(LockClient locks) {
        this.locks = locks;
    }

    /** Takes the backend's module, the kind of topology, Sentinel's name for the master, and the URIs. */
    public static void main(String[] args) {
        try {
            Topology topology = topology(args[1], args[2], Arrays.copyOfRange(args, 3, args.length));
            PeerMain peer = new PeerMain(LockClient.create(connect(args[0], topology)));
            System.out.println(
                    LockClient.class.getProtectionDomain().getCodeSource().getLocation());
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(peer.answer(line.split(" ")));
            }
        } catch (Exception | LinkageError failure) {
            failure.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static Topology topology(String kind, String masterName, String[] uris) {
        return switch (Topology.Kind.valueOf(kind)) {
            case SINGLE -> Topology.single(uris[0]);
            case SENTINEL -> Topology.sentinel(masterName, uris);
            case CLUSTER -> Topology.cluster(uris);
            case REDLOCK -> Topology.redlock(uris);
        };
    }

    private static LockBackend connect(String module, Topology topology) {
        return switch (module) {
            case "lock-jedis" -> JedisBackend.connect(topology);
            case "lock-lettuce" -> LettuceBackend.connect(topology);
            case "lock-redisson-adapter" -> RedissonBackend.connect(topology);
            default -> throw new IllegalArgumentException("No backend is called " + module + ".");
        };
    }

    private String answer(String[] words) throws InterruptedException {
        return switch (words[0]) {
            case "try" -> lock(words[1], words[2]).tryAcquire().map(this::keep).orElse(BUSY);
            case "acquire" -> keep(lock(words[1], words[2]).acquire(WAIT));
            case "hold-briefly" -> holdBriefly(lock(words[1], words[2]));
            case "inspect" ->
                locks.inspect(words[1])
                        .map(info -> info.token() + " " + info.holder())
                        .orElse(DONE);
            case "time-out" -> timeOut(locks.lock(words[1]));
            case "force" -> Boolean.toString(locks.forceRelease(words[1], Long.parseLong(words[2])));
            case "request" -> {
                requests.add(lock(words[1], words[2]).acquireAsync(WAIT));
                yield DONE;
            }
            case "count-granted" ->
                Long.toString(requests.stream()
                        .filter(request -> request.isDone() && request.join().isHeld())
                        .count());
            case "release-requested" -> {
                requests.forEach(request -> request.join().close());
                yield DONE;
            }
            case "count" ->
                locks.inspect(words[1])
                        .map(info -> info.holders() + " " + info.waiters())
                        .orElse("0 0");
            case "release" -> {
                held.close();
                yield DONE;
            }
            default -> throw new IllegalArgumentException("No command is called " + words[0] + ".");
        };
    }

    private static String timeOut(DistributedLock lock) throws InterruptedException {
        try {
            lock.acquire(Duration.ofMillis(50)).close();
            return DONE;
        } catch (LockTimeoutException timeout) {
            return timeout.getMessage();
        }
    }

    private String keep(LockHandle handle) {
        held = handle;
        return Long.toString(handle.token());
    }

    /** On Linux and macOS all JVMs of a host share the clock behind {@code nanoTime}. */
    private static String holdBriefly(DistributedLock lock) throws InterruptedException {
        try (LockHandle handle = lock.acquire(WAIT)) {
            long start = System.nanoTime();
            // Long enough that a second holder would overlap this one.
            Thread.sleep(3);
            return handle.token() + " " + start + " " + System.nanoTime();
        }
    }

    private DistributedLock lock(String kind, String name) {
        return switch (Kind.valueOf(kind)) {
            case PLAIN -> locks.lock(name);
            case FAIR -> locks.lock(name, LockOptions.defaults().withFair(true));
            case READ -> locks.readWriteLock(name).read();
            case WRITE -> locks.readWriteLock(name).write();
            case PARENT -> locks.lock(LockPath.of(name, "north"));
            case CHILD -> locks.lock(LockPath.of(name, "north", "beijing"));
            case SIBLING -> locks.lock(LockPath.of(name, "north", "tianjin"));
            case FIRST_TWO_NAMES -> locks.lockAll(List.of("a:" + name, name));
            case LAST_TWO_NAMES -> locks.lockAll(List.of(name, "z:" + name));
            case PERMIT -> locks.semaphore(name, 2);
        };
    }
}
