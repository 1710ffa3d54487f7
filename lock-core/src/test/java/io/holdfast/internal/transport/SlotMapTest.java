package io.holdfast.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.internal.node.NodeException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlotMapTest {
    private static final Address ASKED = new Address("seed", 7000);

    @Test
    void readsRangesPastReplicasAndTheirExtraWords() {
        SlotMap map = parse("0 99 ::1 7000 id1 hostname one ::2 7001 id2 hostname two 100 100 other 7002 id3");

        assertThat(List.of(map.owner(0), map.owner(99))).containsOnly(new Address("::1", 7000));
        assertThat(map.owner(100)).isEqualTo(new Address("other", 7002));
        assertThat(map.replicas()).containsExactly(new Address("::2", 7001));
        assertThat(map.masters()).hasSize(2).contains(map.owner(101));
    }

    @Test
    void hiddenOrEmptyHostIsThatOfTheNodeThatWasAsked() {
        SlotMap hidden = parse("0 99 7000 id1 ip 10.0.0.1 7001 id2 ip 10.0.0.2 100 200 7002 id3");

        assertThat(hidden.owner(0)).isEqualTo(ASKED);
        assertThat(hidden.owner(200)).isEqualTo(new Address("seed", 7002));
        assertThat(hidden.replicas()).containsExactly(new Address("seed", 7001));
        assertThat(parse("0 16383  7000 id1").owner(16_383)).isEqualTo(ASKED);
        assertThat(Address.parse(":7002").namedBy(ASKED)).isEqualTo(new Address("seed", 7002));
        assertThat(Address.parse("::1:7002").namedBy(ASKED)).isEqualTo(new Address("::1", 7002));
    }

    @Test
    void replyWithNoMasterOrNoSenseIsAFailureOfThatNode() {
        assertThatExceptionOfType(NodeException.class)
                .isThrownBy(() -> SlotMap.parse(List.of(), ASKED))
                .withMessageContaining("slots are not assigned");
        for (String garbled : List.of("OK", "0 16384 host 7000 id", "0 1 host")) {
            assertThatExceptionOfType(NodeException.class).isThrownBy(() -> parse(garbled));
        }
    }

    private static SlotMap parse(String words) {
        return SlotMap.parse(
                Arrays.stream(words.split(" "))
                        .<Object>map(word -> word.matches("\\d+") ? Long.valueOf(word) : word)
                        .toList(),
                ASKED);
    }
}
