package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** An application that defines its own clients, under {@link InMemoryLocks}. */
@SpringBootTest(classes = InMemoryOwnClientsTest.OwnClients.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
@InMemoryLocks
class InMemoryOwnClientsTest {
    @Test
    void eachIsReplacedAndAllShareTheStore(@Autowired LockClient main, @Qualifier("jobs") LockClient jobs)
            throws Exception {
        assertThat(jobs).isNotSameAs(main);
        assertThat(main.lock("a").withLock(SOON, () -> jobs.lock("a").tryAcquire()))
                .isEmpty();
    }

    static class OwnClients {
        @Bean
        @Primary
        LockClient main() {
            throw new AssertionError("This would connect to Redis.");
        }

        @Bean
        @Qualifier("jobs")
        LockClient second() {
            throw new AssertionError("So would this.");
        }
    }
}
