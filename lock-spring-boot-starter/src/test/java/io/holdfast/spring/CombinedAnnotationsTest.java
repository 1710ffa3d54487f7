package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.holdfast.reactor.ReactorLocks;
import io.holdfast.spring.Mistakes.Says;
import jakarta.annotation.PreDestroy;
import java.util.Optional;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;

/** What {@link Locked} and {@link WhileLeader} mean beside other annotations. */
@Execution(CONCURRENT)
class CombinedAnnotationsTest {
    private static final String EVERYWHERE = "on instances that do not lead";

    static Stream<Class<?>> mistakes() {
        return Stream.of(CombinedAnnotationsTest.class.getDeclaredClasses())
                .filter(type -> type.isAnnotationPresent(Says.class));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void mistakeIsRefused(Class<?> mistake) {
        GenericApplicationContext context = new GenericApplicationContext();
        context.registerBean(
                AnnotationTransactionAttributeSource.class, () -> new AnnotationTransactionAttributeSource());
        context.registerBean(mistake);
        context.refresh();

        assertThatIllegalStateException()
                .isThrownBy(() -> {
                    new LockedMethods(context.getEnvironment(), context.getBeanFactory())
                            .postProcessBeforeInitialization(context.getBean(mistake), "mistake");
                    LeaderMethods.find(context.getBeanFactory(), context.getEnvironment());
                })
                .withMessageContainingAll(
                        "cannot be honoured", mistake.getAnnotation(Says.class).value());
    }

    @Test
    void scheduledJobWithAMinHoldSkipsInsteadOfWaitingForASecondRun() {
        try (var context = App.of(Jobs.class).start()) {
            Jobs jobs = context.getBean(Jobs.class);

            assertThat(jobs.tick()).isPresent();
            assertThat(jobs.tick()).isEmpty();
        }
    }

    @Test
    void reactiveLookupInABlockingMethodPointsToCurrentLock() {
        try (var context = App.of(Jobs.class).start()) {
            assertThatIllegalStateException()
                    .isThrownBy(context.getBean(Jobs.class)::asksReactor)
                    .withMessageContaining("CurrentLock");
        }
    }

    @Test
    void minHoldThatIsTooShortForATryIsRefused() {
        assertThat(App.of(BriefJob.class).startUpFailure()).hasMessageContaining("from 100 ms to 30 days");
    }

    static class BriefJob {
        @Locked(name = "x", minHold = "1ms", skipIfBusy = true)
        void run() {}
    }

    static class Jobs {
        @Scheduled(cron = "-")
        @SchedulerLock(name = "another name")
        @Locked(name = "combined:tick", minHold = "20s")
        public Optional<String> tick() {
            return Optional.of("ran");
        }

        @Locked(name = "combined:blocking")
        public void asksReactor() {
            ReactorLocks.currentLock().block();
        }
    }

    @Says("and run the same tick again")
    static class JobThatWaits {
        @Scheduled(cron = "-")
        @Locked(name = "x", minHold = "3s", maxWait = "2s", skipIfBusy = true)
        void run() {}
    }

    @Says("takes the same lock")
    static class LockedTwice {
        @SchedulerLock(name = "${job:both}")
        @Locked(name = "both", skipIfBusy = true)
        void run() {}
    }

    @Says(EVERYWHERE)
    static class LeaderOnTwoSchedules {
        @Scheduled(cron = "-")
        @Scheduled(fixedRate = 1000)
        @WhileLeader("x")
        void run() {}
    }

    @Says(EVERYWHERE)
    static class LeaderOnRequest {
        @GetMapping("/")
        @WhileLeader("x")
        void run() {}
    }

    @Says(EVERYWHERE)
    static class LeaderOnMessage {
        @MessageMapping("x")
        @WhileLeader("x")
        void run() {}
    }

    @Says(EVERYWHERE)
    static class LeaderAtShutdown {
        @PreDestroy
        @WhileLeader("x")
        void run() {}
    }

    @Says("one transaction")
    static class LeaderInATransaction {
        @Transactional
        @WhileLeader("x")
        public void run() {}
    }

    @Says("one transaction")
    @Transactional
    static class LeaderInATransactionalClass {
        @WhileLeader("x")
        public void run() {}
    }

    @Says("is not evaluated")
    static class LeaderWithAnExpression {
        @WhileLeader("${name:x}-#{1 + 1}")
        void run() {}
    }
}
