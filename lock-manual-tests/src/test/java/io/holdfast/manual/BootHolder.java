package io.holdfast.manual;

import io.holdfast.testkit.internal.sql.HolderMain;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** A Boot application of one bean, whose SQL a {@link HolderMain} can pause. */
@EnableAutoConfiguration
class BootHolder {
    /** Long enough for a running holder to keep it on a busy machine. */
    static final Duration LEASE = Duration.ofSeconds(4);

    static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);

    static ConfigurableApplicationContext start(
            UnaryOperator<DataSource> watch, String database, String redis, Class<?> bean) {
        SpringApplication application =
                new SpringApplication(new DefaultResourceLoader(bean.getClassLoader()), BootHolder.class, bean);
        application.addInitializers(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object made, String name) {
                return made instanceof DataSource source ? watch.apply(source) : made;
            }
        }));
        return application.run(
                "--spring.datasource.url=" + database,
                "--spring.data.redis.url=" + redis,
                "--holdfast.lease=" + LEASE,
                "--holdfast.fence.idle-timeout=" + IDLE_TIMEOUT,
                "--holdfast.command-timeout=30s",
                "--holdfast.max-wait=60s");
    }

    /** An application that does not use JPA does not have it, and the starter must work there too. */
    static String withoutJpa(String classPath) {
        return Stream.of(classPath.split(File.pathSeparator))
                .filter(entry ->
                        !Path.of(entry).getFileName().toString().matches(".*(hibernate|jpa|spring-orm).*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
