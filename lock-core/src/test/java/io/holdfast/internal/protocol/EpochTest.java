package io.holdfast.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.node.ServerInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EpochTest {
    private final ServerInfo server = ServerInfo.parse("\nrun_id:r1\nmaster_replid:p1\nmaxmemory:0");

    @Test
    void serverFitsItsOwnIdentity() {
        assertThat(Epoch.identityOf(server)).isEqualTo("r1:p1:keeps");
        assertThat(Epoch.fits("r1:p1:keeps", server)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"r2:p1:keeps", "r1:p2:keeps", "r1:p1:evicts", "r10p1:keeps", "r1:p1:keeps:keeps", "-"})
    void serverFitsNoOtherIdentity(String identity) {
        assertThat(Epoch.fits(identity, server)).isFalse();
    }
}
