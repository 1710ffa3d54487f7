package io.holdfast.chaos.scramble;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Deals out mishaps, and carries everything on one thread. It is calm until told otherwise. */
final class Network implements AutoCloseable {
    private static final int REQUESTS_HIT_PERCENT = 20;
    private static final int MESSAGES_HIT_PERCENT = 40;
    private static final List<Mishap> OF_REQUESTS =
            Stream.of(Mishap.values()).filter(each -> !each.befallsMessages()).toList();
    private static final List<Mishap> OF_MESSAGES =
            Stream.of(Mishap.values()).filter(Mishap::befallsMessages).toList();

    private final Weather weather;
    private final Random dice;
    private final ScheduledExecutorService carrier = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger underWay = new AtomicInteger();
    private final Set<Mishap> dealt = ConcurrentHashMap.newKeySet();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private volatile boolean scrambling;

    Network(Weather weather, long seed) {
        this.weather = weather;
        this.dice = new Random(seed);
    }

    Weather weather() {
        return weather;
    }

    void scramble(boolean scrambling) {
        this.scrambling = scrambling;
    }

    Optional<Mishap> requestMishap() {
        return deal(OF_REQUESTS, REQUESTS_HIT_PERCENT);
    }

    Optional<Mishap> messageMishap() {
        return deal(OF_MESSAGES, MESSAGES_HIT_PERCENT);
    }

    boolean coin() {
        return dice.nextBoolean();
    }

    void soon(Runnable delivery) {
        after(0, delivery);
    }

    /** Every order of magnitude is as likely, so a delay races the next request as often as a timeout or a lease. */
    void late(Runnable delivery) {
        after((long) (1e6 * Math.pow(weather.longestDelayMillis, dice.nextDouble())), delivery);
    }

    void after(long nanos, Runnable delivery) {
        underWay.incrementAndGet();
        carrier.schedule(() -> deliver(delivery), nanos, TimeUnit.NANOSECONDS);
    }

    boolean isQuiet() {
        return underWay.get() == 0;
    }

    Set<Mishap> dealt() {
        return Set.copyOf(dealt);
    }

    /** What deliveries threw. */
    List<Throwable> failures() {
        return List.copyOf(failures);
    }

    @Override
    public void close() throws InterruptedException {
        carrier.shutdownNow();
        carrier.awaitTermination(1, TimeUnit.MINUTES);
    }

    private void deliver(Runnable delivery) {
        try {
            delivery.run();
        } catch (RuntimeException | AssertionError failure) {
            failures.add(failure);
        } finally {
            underWay.decrementAndGet();
        }
    }

    private Optional<Mishap> deal(List<Mishap> deck, int percent) {
        if (!scrambling || dice.nextInt(100) >= percent) {
            return Optional.empty();
        }
        Mishap mishap = deck.get(dice.nextInt(deck.size()));
        dealt.add(mishap);
        return Optional.of(mishap);
    }
}
