package io.holdfast.internal.protocol;

import io.holdfast.spi.Ask;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides whether one ticket dozes. A place in a queue is kept by asking, which fills a Redis when a client has tens of
 * thousands. In such a crowd a waiter gives up its place, asks seldom, and is woken when the holder leaves.
 */
final class Doze {
    /** So many waiters keep their places. A larger crowd asks no more often, in all, than they do. */
    private static final int CROWD = 1_000;

    /** The scripts keep a dozing waiter a little longer. */
    private static final Duration LONGEST = Duration.ofSeconds(30);

    private static final long STAGGER_NANOS_PER_WAITER = 100_000;

    private final Inbox inbox;
    private final Terms terms;
    private volatile boolean dozing;
    private volatile boolean woken;

    Doze(Inbox inbox, Terms terms) {
        this.inbox = inbox;
        this.terms = terms;
    }

    /** The first ask takes a place, so that a lock which changes hands quickly is still handed over. */
    Question.Intent intentOf(Ask ask) {
        Question.Intent usual = Question.Intent.of(ask);
        dozing = usual == Question.Intent.QUEUE
                && ask.number() > 1
                && !woken
                && terms.isPlain()
                && inbox.isConfirmed()
                && inbox.waitingOwners() > CROWD;
        return dozing ? Question.Intent.DOZE : usual;
    }

    /** From now on it keeps its place. Otherwise those who keep theirs could come first for ever. */
    void end() {
        woken = true;
    }

    /** The longest time from the last ask to the next. */
    Duration period() {
        if (!dozing) {
            return terms.keepAlive();
        }
        Duration stretched = terms.keepAlive()
                .multipliedBy(Math.max(CROWD, inbox.waitingOwners()))
                .dividedBy(CROWD);
        return stretched.compareTo(LONGEST) < 0 ? stretched : LONGEST;
    }

    /** How long to put off an ask that the whole crowd has to make, lest it hold up renewals. */
    Duration stagger() {
        return dozing
                ? Duration.ofNanos(
                        ThreadLocalRandom.current().nextLong(1 + STAGGER_NANOS_PER_WAITER * inbox.waitingOwners()))
                : Duration.ZERO;
    }
}
