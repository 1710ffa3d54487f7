package io.holdfast.spring;

import io.holdfast.LockClient;
import io.holdfast.LockListener;
import io.holdfast.LockObserver;
import io.holdfast.LockOptions;
import io.holdfast.micrometer.LockObservations;
import io.holdfast.spi.LockBackend;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives the application a {@link LockClient} on its own Redis, {@link Locked} methods and a health indicator.
 * Name this class to exclude it, or to import it into a test slice.
 */
@AutoConfiguration
@EnableConfigurationProperties(HoldfastProperties.class)
@Import({LockedAdvisor.ProxyRegistrar.class, HealthRegistrar.class})
public final class HoldfastAutoConfiguration {

    HoldfastAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    LockClient lockClient(
            HoldfastProperties properties, ConfigurableListableBeanFactory beans, Environment environment) {
        return client(() -> new ApplicationRedis(beans, environment, properties).connect(), properties, beans);
    }

    /** The backend is connected last, so that nothing is left open if a setting or a bean fails. */
    static LockClient client(
            Supplier<LockBackend> backend, HoldfastProperties properties, ConfigurableListableBeanFactory beans) {
        LockOptions options = properties.lockOptions();
        LockObserver observer = beans.getBeanProvider(LockObserver.class).getIfAvailable();
        ObservationRegistry registry =
                beans.getBeanProvider(ObservationRegistry.class).getIfUnique();
        LockClient.Builder builder = LockClient.builder(backend.get())
                .defaultOptions(options)
                .closeGrace(properties.closeGrace())
                .besideRedisson(properties.besideRedisson());
        if (observer != null) {
            builder.observer(observer);
        } else if (registry != null) {
            builder.observer(LockObservations.of(registry));
        }
        String keyPrefix = properties.keyPrefix();
        LockClient locks = (keyPrefix == null ? builder : builder.keyPrefix(keyPrefix)).build();
        try {
            // Defaults that the backend refuses, as Redlock does fairness, would otherwise fail at the first lock.
            locks.lock("any");
            return locks;
        } catch (IllegalArgumentException refused) {
            locks.close();
            throw refused;
        }
    }

    /** Adds the listeners only after all beans exist, so that a listener may itself depend on the client. */
    @Bean
    SmartInitializingSingleton holdfastListeners(
            ObjectProvider<LockClient> clients, ObjectProvider<LockListener> listeners) {
        return () -> clients.forEach(locks -> listeners.orderedStream().forEach(listener -> {
            // A client that the application built may have it already.
            locks.removeListener(listener);
            locks.addListener(listener);
        }));
    }

    @Bean
    ElectionLifecycle holdfastElections(ConfigurableApplicationContext context, HoldfastProperties properties) {
        return new ElectionLifecycle(context, properties);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockedMethods holdfastLockedMethods(Environment environment, ConfigurableListableBeanFactory beans) {
        return new LockedMethods(environment, beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CommitGuard holdfastCommitGuard() {
        return new CommitGuard();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ReactiveCommitGuard.Registrar holdfastReactiveCommitGuard(ConfigurableListableBeanFactory beans) {
        return new ReactiveCommitGuard.Registrar(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CacheBypass holdfastCacheBypass() {
        return new CacheBypass();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ShutdownOrder holdfastShutdownOrder(ConfigurableApplicationContext context) {
        return new ShutdownOrder(context);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockedAdvisor holdfastLockedAdvisor(LockedMethods methods, ConfigurableListableBeanFactory beans) {
        SingletonSupplier<LockClient> client = SingletonSupplier.of(() -> beans.getBean(LockClient.class));
        SingletonSupplier<HoldfastProperties> defaults =
                SingletonSupplier.of(() -> beans.getBean(HoldfastProperties.class));
        return new LockedAdvisor(new LockedInterceptor(methods, client::obtain, defaults::obtain, beans), beans);
    }
}
