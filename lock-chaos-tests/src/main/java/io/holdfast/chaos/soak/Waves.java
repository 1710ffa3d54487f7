package io.holdfast.chaos.soak;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.history.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Asks for many locks at once and holds them together, so that a fault finds a connection full of requests. */
final class Waves {
    private static final int LARGEST = 256;
    private static final int GROWTH = 8;
    private static final long SLOW_NANOS = Assignment.COMMAND_TIMEOUT.toNanos() * 3 / 4;
    private static final Lease LEASE = Lease.renewing(Duration.ofMillis(1_500));

    /** Few enough that the calls of a mixed wave meet each other. */
    private static final List<String> CROWDED = Names.MANY.subList(0, 100);

    private final LockClient client;
    private final Map<LockKind, Recorder> recorders;
    private final SplittableRandom dice;

    /** Halves whenever a wave is slow, so that a starved or cold process is not driven into timeouts of its own making. */
    private int bearable = 1;

    private record Pending<T>(Attempt attempt, CompletableFuture<T> outcome) {}

    private record Held(Attempt attempt, LockHandle handle) {}

    Waves(LockClient client, Map<LockKind, Recorder> recorders, SplittableRandom dice) {
        this.client = client;
        this.recorders = recorders;
        this.dice = dice;
    }

    /** Says whether it got any lock. */
    boolean next() {
        boolean mixed = dice.nextBoolean();
        List<LockKind> kinds = mixed ? List.copyOf(recorders.keySet()) : List.of(LockKind.PLAIN);
        List<Wish> wishes = Stream.generate(() -> Dice.one(kinds, dice))
                .limit(dice.nextInt(1, bearable + 1))
                .map(kind -> new Wish(kind, kind.draw(mixed ? CROWDED : Names.MANY, dice), LEASE))
                .toList();
        return !take(wishes, Duration.ofMillis(dice.nextInt(10))).isEmpty();
    }

    /** Takes and releases what it can of the first of these names, and returns those that it got. */
    List<String> takeOnce(List<String> names, Duration wait) {
        return take(
                names.stream()
                        .limit(bearable)
                        .map(name -> new Wish(LockKind.PLAIN, Scope.writing(List.of(name)), LEASE))
                        .toList(),
                wait);
    }

    private List<String> take(List<Wish> wishes, Duration wait) {
        long start = System.nanoTime();
        List<Pending<LockHandle>> asked = new ArrayList<>();
        for (Wish wish : wishes) {
            asked.add(new Pending<>(
                    wish.record(recorders, dice), wish.lockOf(client).acquireAsync(wait)));
        }
        List<Held> holds = awaitGrants(asked);
        release(holds);
        bearable = System.nanoTime() - start > SLOW_NANOS
                ? Math.max(1, bearable / 2)
                : Math.min(LARGEST, bearable + GROWTH);
        return holds.stream().map(held -> held.attempt().lock()).toList();
    }

    private static List<Held> awaitGrants(List<Pending<LockHandle>> asked) {
        List<Held> holds = new ArrayList<>();
        for (Pending<LockHandle> call : asked) {
            try {
                LockHandle handle = CallStyle.join(call.outcome());
                call.attempt().acquired(handle.token(), handle::isHeld);
                holds.add(new Held(call.attempt(), handle));
            } catch (LockTimeoutException busy) {
                call.attempt().busy();
            } catch (LockUnavailableException outage) {
                call.attempt().failed(outage);
            }
        }
        return holds;
    }

    private static void release(List<Held> holds) {
        List<Pending<Void>> releases = new ArrayList<>();
        for (Held held : holds) {
            held.attempt().releasing();
            releases.add(new Pending<>(held.attempt(), held.handle().closeAsync()));
        }
        for (Pending<Void> release : releases) {
            try {
                CallStyle.join(release.outcome());
                release.attempt().released();
            } catch (LockLostException lost) {
                release.attempt().releaseFailed(lost);
            }
        }
    }
}
