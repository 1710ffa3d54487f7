package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.PostgresServer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;

/** A leader fences its writes by calling a fenced method under its election's name. */
class FencedLeaderTest extends FenceFixture {
    private static final String ELECTION = "fenced-leader";

    @Override
    Database newDatabase() {
        return PostgresServer.sharedDatabase();
    }

    @Override
    App describe() {
        return App.of(Fenced.class, Leader.class)
                .using("DataSource|DataSourceTransactionManager|Transaction|JdbcTemplate")
                .with("holdfast.max-wait=0");
    }

    @BeforeAll
    void stand() {
        app.publishEvent(new ApplicationReadyEvent(new SpringApplication(), new String[0], app, Duration.ZERO));
    }

    @Test
    void writesWithTheTokenOfItsTermUntilALaterLeaderHasBegun() throws Exception {
        name = ELECTION;
        app.getBean(Leader.class).runInATerm(leadership -> {
            fenced.run(name, () -> {
                assertThat(CurrentLock.token()).isEqualTo(leadership.token());
                note();
            });
            assertThat(CurrentLock.handle()).isSameAs(leadership);
            assertThat(App.isLocked(name)).isTrue();

            assertFenced(() -> fenced.run(name, () -> {
                note();
                laterHolderBegins();
            }));
        });

        assertThat(notes()).isOne();
    }

    @Test
    void doesNotTakeTheLockAnewAfterItsTermIsLost() throws Exception {
        app.getBean(Leader.class).runInATerm(leadership -> {
            assertThatThrownBy(() -> {
                        App.REDIS.call("DEL", "lock:" + ELECTION);
                        assertThatThrownBy(() -> leadership.extend(SOON)).isInstanceOf(LockLostException.class);
                        new CountDownLatch(1).await();
                    })
                    .isInstanceOf(InterruptedException.class);

            assertThatThrownBy(() -> fenced.run(ELECTION, this::note)).isInstanceOf(LockLostException.class);
        });

        assertThat(notes()).isZero();
    }

    static class Leader {
        private final BlockingQueue<Runnable> terms = new LinkedBlockingQueue<>();
        private volatile LockHandle current;

        @WhileLeader(ELECTION)
        void lead(LockHandle leadership) throws InterruptedException {
            current = leadership;
            terms.take().run();
        }

        void runInATerm(Consumer<LockHandle> work) throws Exception {
            FutureTask<Boolean> term = new FutureTask<>(() -> work.accept(current), true);
            terms.add(term);
            term.get(SOON.toSeconds(), TimeUnit.SECONDS);
        }
    }
}
