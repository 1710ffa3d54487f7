package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.memory.InMemoryBackend;
import io.holdfast.memory.InMemoryStore;
import org.junit.jupiter.api.Test;

class CurrentLockTest {
    @Test
    void lockedMethodRunsWithoutSpringOnAGivenHandle() throws Exception {
        InMemoryStore store = new InMemoryStore();
        try (LockClient locks = LockClient.create(InMemoryBackend.connect(store));
                LockHandle outer = locks.lock("order:1").acquire(App.SOON)) {
            LockHandle inner = locks.lock("order:2").acquire(App.SOON);
            Shipping shipping = new Shipping();

            long token = CurrentLock.callWith(outer, () -> {
                store.loseLock("order:2");
                assertThatThrownBy(() -> CurrentLock.runWith(inner, shipping::ship))
                        .isInstanceOf(LockLostException.class);
                return shipping.ship();
            });

            assertThat(token).isEqualTo(outer.token());
            assertThat(outer.isHeld()).isTrue();
            assertThatIllegalStateException().isThrownBy(shipping::ship).withMessageContaining("callWith");
        }
    }

    static class Shipping {
        @Locked(name = "order")
        long ship() {
            CurrentLock.refreshEntities();
            CurrentLock.handle().ensureHeld();
            return CurrentLock.token();
        }
    }
}
