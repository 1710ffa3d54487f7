package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.testkit.internal.ReducedClassPath;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.util.ClassUtils;

class WithoutReactorTest {
    @Test
    void starterWorksWithoutReactorAndKotlin() throws Exception {
        String missing = "(reactor-|reactive-streams|kotlin|lettuce-core|r2dbc|spring-r2dbc|spring-integration).*";

        assertThat(ReducedClassPath.run(Application.class, App.REDIS.uri(), missing))
                .isEqualTo("without-reactor");
    }

    public static class Application implements UnaryOperator<String> {
        @Override
        public String apply(String redis) {
            assertThat(ClassUtils.isPresent("reactor.core.publisher.Mono", null))
                    .isFalse();
            assertThat(ClassUtils.isPresent("kotlin.Unit", null)).isFalse();
            try (var context = new AnnotationConfigApplicationContext()) {
                context.registerBean(
                        Topology.class, () -> Topology.single(redis).withCommandTimeout(Duration.ofSeconds(30)));
                context.register(Service.class, HoldfastAutoConfiguration.class);
                context.refresh();
                return context.getBean(Service.class).name();
            }
        }
    }

    @EnableTransactionManagement
    static class Service {
        @Locked(name = "without-reactor", maxWait = "60s")
        public String name() {
            return CurrentLock.handle().name();
        }
    }
}
