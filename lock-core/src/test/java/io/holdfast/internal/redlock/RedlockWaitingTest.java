package io.holdfast.internal.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.spi.Ask;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.Ticket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedlockWaitingTest extends RedlockFixture {
    @Test
    void offersFromAMinorityWakeAfterAPauseAndThoseFromAMajorityAtOnce() {
        List<String> owners = refusedByAll(1);

        a.offer(owners.get(0), 1);
        b.offer(owners.get(1), 1);
        b.offer(owners.get(1), 1);
        assertThat(wakes)
                .hasSize(3)
                .allSatisfy(delay -> assertThat(delay).isBetween(Duration.ofMillis(20), Duration.ofMillis(40)));

        c.offer(owners.get(2), 1);
        assertThat(wakes).last().isEqualTo(Duration.ZERO);
    }

    @Test
    void offersForAnEarlierRequestAreIgnored() {
        refusedByAll(1);
        List<String> owners = refusedByAll(2);

        a.offer(owners.get(0), 1);
        b.offer(owners.get(1), 1);
        c.offer(owners.get(2), 1);

        assertThat(wakes).isEmpty();
    }

    @Test
    void eachRequestCountsItsOffersAnew() {
        List<String> owners = refusedByAll(1);
        a.offer(owners.get(0), 1);
        b.offer(owners.get(1), 1);
        refusedByAll(2);

        c.offer(owners.get(2), 2);

        assertThat(wakes).hasSize(1).doesNotContain(Duration.ZERO);
    }

    @Test
    void aGrantThatWasGivenBackCountsTowardsTheMajority() {
        askAndQueue(1);
        each(master -> master.vote("granted 7"), a, b);
        String owner = c.vote("busy -1").owner();
        each(master -> master.vote("busy -1"), d, e);
        each(FakeMaster::takeGrantBack, a, b);
        assertThat(wakes).doesNotContain(Duration.ZERO);

        c.offer(owner, 1);

        assertThat(wakes).last().isEqualTo(Duration.ZERO);
    }

    @Test
    void aWaiterHasOneRankOnAllMastersAndInAllRounds() {
        tryOnce(newTicket());
        all.forEach(master -> master.vote("granted 7"));
        Ticket waiter = newTicket();

        for (int number = 1; number <= 2; number++) {
            waiter.attempt(new Ask(number, Duration.ofHours(1), CallMode.NON_BLOCKING));
            all.forEach(
                    master -> assertThat(master.vote("busy -1").argument(12)).contains(" 1000000 "));
            all.forEach(master -> master.micros += 1_000_000);
            clock.advance(Duration.ofSeconds(1));
        }
    }

    /** With a rank from the past, a new reader would get ahead of a writer that is waiting already. */
    @Test
    void aReplyThatIsReadLateDoesNotSetTheNextRankBack() {
        hold();
        tryOnce(newTicket());
        clock.advance(Duration.ofSeconds(1));
        all.forEach(master -> master.vote("busy -1"));

        assertThat(nextRank()).isEqualTo("2000000");
    }

    @ParameterizedTest
    @ValueSource(longs = {400_000, 9_000_000})
    void theNextRankFollowsClocksThatWereSet(long micros) {
        hold();
        all.forEach(master -> master.micros = micros);
        tryOnce(newTicket());
        all.forEach(master -> master.vote("busy -1"));

        assertThat(nextRank()).isEqualTo(String.valueOf(micros));
    }

    private String nextRank() {
        newTicket().attempt(new Ask(1, Duration.ofHours(1), CallMode.NON_BLOCKING));
        return a.take("vote").argument(12).split(" ")[1];
    }

    /** Answers with the ticket's owner id on each master, and forgets the wakes that only set its next poll. */
    private List<String> refusedByAll(int requestNumber) {
        askAndQueue(requestNumber);
        List<String> owners =
                all.stream().map(master -> master.vote("busy -1").owner()).toList();
        wakes.clear();
        return owners;
    }
}
