package io.holdfast.chaos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.history.Scope;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A scope is written as "read" or "write" and its paths, or as "plain" or "permit" and a name. A semaphore has two permits. */
class ConflictCheckerTest {
    @ParameterizedTest
    @CsvSource({
        "write a, write a",
        "write a, plain a",
        "read a, plain a",
        "read a, write a",
        "write a/b, plain a",
        "read a/b/c, plain a",
        "write a/b/c, write a/b",
        "read a/b/c, write a",
        "write a/b/c, read a/b",
        "write a/b, write a/b",
        "read a/b, write a/b",
        "write a b, plain b",
        "write a b, write b c",
        "write a b, read b/c",
        "permit a, plain a",
        "permit a, write a",
        "permit a, read a",
        "permit a, write a/b"
    })
    void catchesAnOverlapOrAFallingTokenOfHoldsThatConflict(String one, String other) {
        for (List<String> order : List.of(List.of(one, other), List.of(other, one))) {
            assertThat(anomalies(order, 15, 2)).as("%s", order).containsExactly(Anomaly.OVERLAP);
            assertThat(anomalies(order, 25, 1)).as("%s", order).containsExactly(Anomaly.TOKEN_ORDER);
            assertThat(anomalies(order, 25, 2)).as("%s", order).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "read a, read a",
        "permit a, permit a",
        "permit a, read a/b",
        "read a, read a/b",
        "write a/b, write a/c",
        "write a/b/c, read a/c",
        "write a/b, plain b",
        "write a/b, write ab",
        "write a b, write c d",
        "write a b, plain c"
    })
    void leavesAloneHoldsThatDoNot(String one, String other) {
        for (List<String> order : List.of(List.of(one, other), List.of(other, one))) {
            assertThat(anomalies(order, 15, 1)).as("%s", order).isEmpty();
            assertThat(anomalies(order, 25, 1)).as("%s", order).isEmpty();
        }
    }

    @Test
    void catchesOneHolderMoreThanThereArePermits() {
        assertThat(anomaliesOfPermits(10, 12, 19)).containsExactly(Anomaly.OVERLAP);
        assertThat(anomaliesOfPermits(10, 12, 20, 22)).isEmpty();
    }

    private static List<Anomaly> anomaliesOfPermits(long... starts) {
        return anomalies(LongStream.of(starts).boxed().flatMap(from -> hold("from " + from, "permit a", from, from)));
    }

    /** The first holds from 10 to 20 under token 1, and the second for as long. */
    private static List<Anomaly> anomalies(List<String> scopes, long secondFrom, long secondToken) {
        return anomalies(Stream.concat(
                hold("alice", scopes.get(0), 10, 1), hold("bob", scopes.get(1), secondFrom, secondToken)));
    }

    /** The events go through their stored form. */
    private static List<Anomaly> anomalies(Stream<Event> events) {
        return Judge.events(events.map(History::toLine).map(History::fromLine).toList()).findings().stream()
                .map(Finding::anomaly)
                .toList();
    }

    private static Stream<Event> hold(String actor, String written, long from, long token) {
        List<String> words = List.of(written.split(" "));
        List<List<String>> paths =
                words.stream().skip(1).map(path -> List.of(path.split("/"))).toList();
        Scope scope = words.get(0).equals("plain")
                ? null
                : words.get(0).equals("permit")
                        ? Scope.permitOf(words.get(1), 2)
                        : new Scope(paths, words.get(0).equals("read"));
        String lock = words.get(1);
        return Stream.of(
                new Event(from - 1, Event.Type.ACQUIRING, actor, lock, 1, 0, false, 0, 0, 0, "", scope),
                new Event(from, Event.Type.ACQUIRED, actor, lock, 1, token, true, 0, 0, 0, ""),
                new Event(from + 10, Event.Type.RELEASING, actor, lock, 1, 0, true, 0, 0, 0, ""));
    }
}
