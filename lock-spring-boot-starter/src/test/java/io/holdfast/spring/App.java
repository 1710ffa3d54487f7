package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

/** Describes and starts an application. Its address is always that of a server of the tests, never Boot's default. */
final class App {
    static final Duration SOON = Duration.ofSeconds(60);
    static final RedisServer REDIS = RedisServer.start();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(REDIS::close));
    }

    private final List<String> properties = new ArrayList<>(List.of(
            "spring.data.redis.host=127.0.0.1",
            "spring.data.redis.port=" + REDIS.port(),
            "holdfast.command-timeout=30s",
            "holdfast.max-wait=60s"));
    private final List<Class<?>> beans;
    private String features = "Holdfast|HoldfastMetrics|Aop|Ssl|(Data)?Redis";
    private Consumer<AnnotationConfigApplicationContext> preparation = context -> {};

    private App(List<Class<?>> beans) {
        this.beans = beans;
    }

    static App of(Class<?>... beans) {
        return new App(List.of(beans));
    }

    static boolean isLocked(String name) {
        return REDIS.callLong("EXISTS", "lock:" + name) == 1;
    }

    /** Deletes the lock in Redis, and has its holder find that out. */
    static void lose(LockHandle held) {
        REDIS.call("DEL", "lock:" + held.name());
        assertThatThrownBy(() -> held.extend(SOON)).isInstanceOf(LockLostException.class);
    }

    App with(String... more) {
        properties.addAll(List.of(more));
        return this;
    }

    /** Adds auto-configurations by a pattern for their names, whose packages differ between Boots. */
    App using(String pattern) {
        features += "|" + pattern;
        return this;
    }

    App withoutSpringData() {
        features = features.replace("|(Data)?Redis", "");
        return this;
    }

    App prepared(Consumer<AnnotationConfigApplicationContext> step) {
        preparation = preparation.andThen(step);
        return this;
    }

    AnnotationConfigApplicationContext start() {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of(properties).applyTo(context);
        preparation.accept(context);
        beans.forEach(context::register);
        Pattern wanted = Pattern.compile(".*\\.(" + features + ")AutoConfiguration");
        Class<?>[] configurations = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(wanted.asMatchPredicate())
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new);
        context.register(Configurations.getClasses(AutoConfigurations.of(configurations)));
        context.refresh();
        return context;
    }

    /** Starts it, and runs the check while it holds this lock. */
    void holding(String name, Runnable check) throws InterruptedException {
        try (var context = start()) {
            context.getBean(LockClient.class).lock(name).withLock(SOON, check);
        }
    }

    Throwable startUpFailure() {
        return Objects.requireNonNull(catchThrowable(() -> start().close()), "The application started.");
    }
}
