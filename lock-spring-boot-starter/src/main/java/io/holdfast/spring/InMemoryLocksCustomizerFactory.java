package io.holdfast.spring;

import io.holdfast.LockClient;
import io.holdfast.memory.InMemoryBackend;
import io.holdfast.memory.InMemoryStore;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ClassUtils;

/** Carries out {@link InMemoryLocks}. Spring's test framework finds it in {@code spring.factories}. */
final class InMemoryLocksCustomizerFactory implements ContextCustomizerFactory {

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        if (!TestContextAnnotationUtils.hasAnnotation(test, InMemoryLocks.class)) {
            return null;
        }
        if (!ClassUtils.isPresent("io.holdfast.memory.InMemoryStore", test.getClassLoader())) {
            throw new IllegalStateException(
                    "@InMemoryLocks needs the dependency io.holdfast:lock-memory. Add it in test scope.");
        }
        return new Customizer();
    }

    /** All are equal, so that tests which have it can share a cached context. */
    private record Customizer() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            context.addBeanFactoryPostProcessor(Customizer::replaceClients);
        }

        /** A definition keeps its name and qualifiers. Its supplier takes the place of the method that would connect to Redis. */
        private static void replaceClients(ConfigurableListableBeanFactory beans) {
            InMemoryStore store = new InMemoryStore();
            beans.registerSingleton("holdfastInMemoryStore", store);
            for (String name : beans.getBeanNamesForType(LockClient.class, true, false)) {
                if (beans.containsBeanDefinition(name)
                        && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition client) {
                    client.setInstanceSupplier(() -> HoldfastAutoConfiguration.client(
                            () -> InMemoryBackend.connect(store), beans.getBean(HoldfastProperties.class), beans));
                    beans.clearMetadataCache();
                }
            }
        }
    }
}
