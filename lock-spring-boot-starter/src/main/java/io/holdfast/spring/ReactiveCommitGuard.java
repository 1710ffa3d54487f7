package io.holdfast.spring;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.config.TransactionManagementConfigUtils;
import org.springframework.transaction.reactive.TransactionCallback;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ties each reactive transaction to the locks in its subscriber's context. A cancelled subscription gives no sign of when its
 * commit or rollback has ended, and a transaction manager's listeners cannot see the context. So this adds a first step to
 * every {@code @Transactional} publisher and every {@link TransactionalOperator} bean.
 */
final class ReactiveCommitGuard {
    private ReactiveCommitGuard() {}

    private static Mono<Void> keepEnclosingLocks() {
        return Mono.deferContextual(context -> {
            ReactiveTransactionLocks.keepEnclosingLocks(context);
            return Mono.empty();
        });
    }

    /** Registers the advice after all configuration classes, because the later of two with the lowest order runs inside. */
    static final class Registrar implements BeanDefinitionRegistryPostProcessor {
        private final ConfigurableListableBeanFactory beans;

        Registrar(ConfigurableListableBeanFactory beans) {
            this.beans = beans;
        }

        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
            if (OptionalLibraries.REACTOR) {
                register(registry, "holdfastReactiveTransactionAdvisor", Advisor.class, this::advisor);
                register(registry, "holdfastTransactionalOperators", Operators.class, Operators::new);
            }
        }

        private Advisor advisor() {
            return new DefaultPointcutAdvisor(new TransactionalPublishers(beans), new FirstStep());
        }

        private static <T> void register(
                BeanDefinitionRegistry registry, String name, Class<T> type, Supplier<T> supplier) {
            RootBeanDefinition definition = new RootBeanDefinition(type, supplier);
            definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            registry.registerBeanDefinition(name, definition);
        }
    }

    /** Matches only where Spring's own advice does, so that no other bean gets a proxy. */
    private static final class TransactionalPublishers extends StaticMethodMatcherPointcut {
        private final ConfigurableListableBeanFactory beans;

        TransactionalPublishers(ConfigurableListableBeanFactory beans) {
            this.beans = beans;
        }

        @Override
        public boolean matches(Method method, Class<?> beanClass) {
            if (beans.getSingleton(TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME)
                    instanceof PointcutAdvisor transactions) {
                Pointcut transactional = transactions.getPointcut();
                return transactional.getClassFilter().matches(beanClass)
                        && transactional.getMethodMatcher().matches(method, beanClass)
                        && CallStyle.of(method, beanClass).isReactive();
            }
            return false;
        }
    }

    private static final class FirstStep implements MethodInterceptor {
        @Override
        public @Nullable Object invoke(MethodInvocation call) throws Throwable {
            Object work = call.proceed();
            if (work instanceof Mono<?> one) {
                return keepEnclosingLocks().then(one);
            }
            return work instanceof Flux<?> many ? keepEnclosingLocks().thenMany(many) : work;
        }
    }

    /** Leaves an operator of the application's own class alone, since it may be injected as that class. */
    private static final class Operators implements BeanPostProcessor, PriorityOrdered {
        @Override
        public Object postProcessAfterInitialization(Object bean, String beanName) {
            return bean instanceof TransactionalOperator operator
                            && bean.getClass().getPackage().equals(TransactionalOperator.class.getPackage())
                    ? new GuardedOperator(operator)
                    : bean;
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }

    private record GuardedOperator(TransactionalOperator operator) implements TransactionalOperator {
        @Override
        public <T> Flux<T> execute(TransactionCallback<T> action) {
            return operator.execute(transaction ->
                    keepEnclosingLocks().thenMany(Flux.defer(() -> action.doInTransaction(transaction))));
        }
    }
}
