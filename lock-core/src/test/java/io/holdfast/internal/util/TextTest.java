package io.holdfast.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {

    @Test
    void aNameCannotForgeALogLine() {
        assertThat(Text.quote("a\"\n\u001b[2J库存")).isEqualTo("\"a\\\"\\u000a\\u001b[2J库存\"");
    }

    @Test
    void aLongNameIsCutShort() {
        assertThat(Text.quote("x".repeat(5000))).hasSize(205).endsWith("...\"");
    }
}
