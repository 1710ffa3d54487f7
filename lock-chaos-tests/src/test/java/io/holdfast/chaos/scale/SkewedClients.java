package io.holdfast.chaos.scale;

import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.rig.ChildJvm;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * A JVM under the {@link WallClockAgent}, with a client on each backend. Its arguments are the clock's offset in minutes,
 * one master, and three for Redlock. Each order runs on its own threads, which answer with a word and a value.
 */
final class SkewedClients {
    static final Duration TIMED_WAIT = Duration.ofSeconds(4);
    static final int HOLDS = 10;

    /** The adapter waits through Redisson, which keeps no queue, and so gives no fair lock either. */
    static final List<Carrier> QUEUEING = List.of(Carrier.JEDIS, Carrier.LETTUCE);

    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Map<Carrier, LockClient> single = new EnumMap<>(Carrier.class);
    private final Map<Carrier, LockClient> redlock = new EnumMap<>(Carrier.class);
    private final Recorder recorder;

    private SkewedClients(String actor) {
        recorder = new Recorder(event -> System.out.println("event " + History.toLine(event)), actor);
    }

    public static void main(String[] arguments) {
        setClock(arguments[0]);
        SkewedClients clients = new SkewedClients("the clock at " + arguments[0]);
        for (Carrier carrier : Carrier.values()) {
            clients.single.put(carrier, carrier.connect(Topology.single(arguments[1])));
            clients.redlock.put(carrier, carrier.connect(Topology.redlock(arguments[2], arguments[3], arguments[4])));
        }
        System.out.println("ready now");
        ChildJvm.obey(clients::obey);
    }

    private static void setClock(String minutes) {
        WallClockAgent.setOffset(Duration.ofMinutes(Long.parseLong(minutes)));
        System.out.println("clock " + System.currentTimeMillis());
        System.out.println("clock " + Instant.now().toEpochMilli());
    }

    private void obey(String order) {
        switch (order) {
            case "contend" -> {
                single.values().forEach(client -> answer("contended", () -> contend(client.lock("on one master"))));
                redlock.values().forEach(client -> answer("contended", () -> contend(client.lock("on three masters"))));
                QUEUEING.forEach(carrier -> answer("contended", () -> contend(fair(carrier, "fair"))));
            }
            case "queue" -> {
                single.forEach(
                        (carrier, client) -> answer("served-" + carrier, () -> queue(client.lock("queue:" + carrier))));
                QUEUEING.forEach(carrier -> answer("served-fairly", () -> queue(fair(carrier, "fair queue"))));
            }
            case "wait" -> {
                single.values().forEach(client -> answer("waited", () -> waitInVain(client)));
                redlock.values().forEach(client -> answer("waited", () -> waitInVain(client)));
            }
            default -> setClock(order);
        }
    }

    private DistributedLock fair(Carrier carrier, String name) {
        return single.get(carrier).lock(name, LockOptions.defaults().withFair(true));
    }

    private long contend(DistributedLock lock) throws InterruptedException {
        for (int hold = 0; hold < HOLDS; hold++) {
            Attempt attempt = recorder.acquiring(
                    lock.name(), LockOptions.defaults().lease().duration());
            try (LockHandle held = lock.acquire(PATIENCE)) {
                attempt.acquired(held.token(), held::isHeld);
                Thread.sleep(5);
                attempt.releasing();
            }
            attempt.released();
        }
        return HOLDS;
    }

    private static long queue(DistributedLock lock) throws InterruptedException {
        try (LockHandle held = lock.acquire(PATIENCE)) {
            return held.token();
        }
    }

    /** Answers with the milliseconds that the wait took. Meanwhile it holds a lock that has to be renewed. */
    private static long waitInVain(LockClient client) throws InterruptedException {
        String own = "own:" + ProcessHandle.current().pid() + ":"
                + Thread.currentThread().getName();
        try (LockHandle held = client.lock(own, LockOptions.defaults().withLease(Lease.renewing(TIMED_WAIT)))
                .acquire(PATIENCE)) {
            long start = System.nanoTime();
            System.out.println("waiting now");
            if (client.lock("taken").tryAcquire(TIMED_WAIT).isPresent()) {
                throw new IllegalStateException("A lock that is taken was granted.");
            }
            held.ensureHeld();
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        }
    }

    private static void answer(String word, Callable<Long> work) {
        new Thread(() -> {
                    try {
                        System.out.println(word + " " + work.call());
                    } catch (Exception failure) {
                        System.out.println(word + " " + failure);
                    }
                })
                .start();
    }
}
