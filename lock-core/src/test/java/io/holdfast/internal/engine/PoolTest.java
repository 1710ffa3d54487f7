package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PoolTest {
    @Test
    void tasksThatWaitForOneQueuedBehindThemAllEndEvenAfterAShutdown() throws InterruptedException {
        Pool pool = Pool.elastic("test");
        CompletableFuture<Void> last = new CompletableFuture<>();
        CountDownLatch ended = new CountDownLatch(200);
        for (int task = 0; task < 200; task++) {
            pool.execute(() -> {
                last.join();
                ended.countDown();
            });
        }
        pool.execute(() -> last.complete(null));

        pool.shutdown();

        assertThat(ended.await(20, TimeUnit.SECONDS)).isTrue();
    }
}
