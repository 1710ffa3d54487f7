package io.holdfast.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The core's warning, tested here because the core has no server to compare the holder with. */
class LongHoldWarningTest extends OnRedis {
    private static final LockOptions WATCHED = LockOptions.defaults().withLongHoldThreshold(Duration.ofMillis(50));

    private final LockClient locks = connect();
    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureTheLog() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(standardError);
    }

    @Test
    void itNamesTheHolderAsRedisDoesAndShowsWhereItsThreadIs() throws Exception {
        try (LockHandle held = locks.lock("a\nb {}", WATCHED).acquire(SOON)) {
            String holder = locks.inspect(held.name()).orElseThrow().holder();

            eventually(() -> assertThat(log.toString(UTF_8))
                    .containsSubsequence(
                            "WARN",
                            "Lock \"a\\u000ab {}\" (token " + held.token() + ") is still held after ",
                            "by process \"" + holder + "\", thread \""
                                    + locks.holds().get(0).thread().getName(),
                            "LongHoldWarningTest.itNamesTheHolderAsRedisDoesAndShowsWhereItsThreadIs"));
        }
    }

    @Test
    void ofAnAsynchronousHoldItSaysWhichThreadAsked() {
        new Thread(() -> locks.lock("a", WATCHED).acquireAsync(SOON), "checkout-7").start();

        eventually(() -> assertThat(log.toString(UTF_8))
                .containsPattern("through a handle that thread \"checkout-7\" #\\d+ asked for\\."));
    }
}
