package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.memory.InMemoryBackend;
import io.holdfast.memory.InMemoryStore;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;

/** The context has no auto-configuration but what the annotation brings, as in a test slice. */
@SpringBootTest(
        classes = InMemoryLocksTest.Orders.class,
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {"holdfast.key-prefix=shop:", "holdfast.max-wait=0", "spring.data.redis.url=no Redis is named"})
@InMemoryLocks
class InMemoryLocksTest {
    @Autowired
    private Orders orders;

    @Autowired
    private InMemoryStore store;

    @Test
    void lockedMethodIsKeptOutByAnotherClientOfTheStore() throws Exception {
        try (LockClient rival = LockClient.builder(InMemoryBackend.connect(store))
                .keyPrefix("shop:")
                .build()) {
            LockHandle held = rival.lock("order").acquire(SOON);
            assertThatThrownBy(() -> orders.place(() -> {})).isInstanceOf(LockTimeoutException.class);
            held.close();

            assertThat(orders.place(() -> {})).isGreaterThan(held.token());
        }
    }

    @Test
    void applicationThatCarriesTheAnnotationStaysOnRedis() throws Exception {
        App.of(Misplaced.class)
                .holding(
                        "misplaced", () -> assertThat(App.isLocked("misplaced")).isTrue());
    }

    @Nested
    class InANestedClass {
        @Test
        void storeTakesALockAway() {
            assertThatThrownBy(() -> orders.place(() -> store.loseLock("order")))
                    .isInstanceOf(LockLostException.class);
        }
    }

    static class Orders {
        @Locked(name = "order")
        long place(Runnable work) {
            work.run();
            return CurrentLock.token();
        }
    }

    @InMemoryLocks
    @Import(Orders.class)
    static class Misplaced {}
}
