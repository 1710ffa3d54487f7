package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.Ordered;

@Execution(CONCURRENT)
class RefusalTest {

    static Stream<Class<?>> mistakes() {
        return Stream.of(Mistakes.class.getDeclaredClasses()).filter(type -> !type.isAnnotation());
    }

    /** The beans are lazy, so they are refused before they exist. A bare context is enough for that, and much quicker. */
    @ParameterizedTest
    @MethodSource("mistakes")
    void mistakeStopsTheStart(Class<?> mistake) {
        GenericApplicationContext context = new GenericApplicationContext();
        context.registerBean(
                LockedMethods.class, () -> new LockedMethods(context.getEnvironment(), context.getBeanFactory()));
        context.registerBean("mistake", mistake, definition -> definition.setLazyInit(true));

        assertThatIllegalStateException()
                .isThrownBy(context::refresh)
                .withMessageContainingAll(
                        ".run cannot be honoured",
                        mistake.getAnnotation(Mistakes.Says.class).value());
    }

    @Test
    void applicationDoesNotStartWithAMistakeInAnEagerOrALazyBean() {
        assertThat(App.of(Mistakes.Final.class).startUpFailure()).hasStackTraceContaining("it is final");
        assertThat(App.of(LazyMistake.class).startUpFailure()).hasStackTraceContaining("it is final");
    }

    @Test
    void beanMadeTooEarlyForAProxyIsRefused() {
        assertThat(App.of(Sound.class, EarlyUser.class).startUpFailure()).hasMessageContaining("got no proxy");
    }

    @Test
    void missingParameterNamesAreExplained() throws Exception {
        // The JDK is compiled without them.
        Method nameless = String.class.getMethod("charAt", int.class);
        var beans = new DefaultListableBeanFactory();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> new NameTemplate("at:#{#index}", nameless, beans))
                .withMessageContainingAll("#index", "-parameters", "#p0");
        assertThat(new NameTemplate("at:#{#p0}", nameless, beans).nameFor(new Object[] {3}))
                .isEqualTo("at:3");
    }

    @Lazy
    static class LazyMistake extends Mistakes.Final {}

    static class Sound {
        @Locked(name = "x")
        void run() {}
    }

    record EarlyUser(Sound sound) implements BeanPostProcessor, Ordered {
        @Override
        public int getOrder() {
            return 0;
        }
    }
}
