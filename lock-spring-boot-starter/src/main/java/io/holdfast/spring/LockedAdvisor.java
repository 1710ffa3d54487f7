package io.holdfast.spring;

import org.aopalliance.aop.Advice;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.Ordered;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.transaction.config.TransactionManagementConfigUtils;

/** Puts the lock around {@link Locked} methods, just outside their transaction, whatever order that was given. */
final class LockedAdvisor implements PointcutAdvisor, Ordered {
    private final Pointcut pointcut = new AnnotationMatchingPointcut(null, Locked.class, true);
    private final LockedInterceptor interceptor;
    private final SingletonBeanRegistry beans;

    LockedAdvisor(LockedInterceptor interceptor, SingletonBeanRegistry beans) {
        this.interceptor = interceptor;
        this.beans = beans;
    }

    static void checkOrder(SingletonBeanRegistry beans) {
        if (transactionOrder(beans) == HIGHEST_PRECEDENCE) {
            throw new IllegalStateException("@Locked must run before @Transactional, whose order is the highest "
                    + "there is. Give @EnableTransactionManagement any other order.");
        }
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
    }

    @Override
    public Advice getAdvice() {
        return interceptor;
    }

    @Override
    public int getOrder() {
        return transactionOrder(beans) - 1;
    }

    /** Advisors are sorted only after all of them have been made. */
    private static int transactionOrder(SingletonBeanRegistry beans) {
        Object advisor = beans.getSingleton(TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME);
        return advisor instanceof Ordered ordered ? ordered.getOrder() : LOWEST_PRECEDENCE;
    }

    /** With {@code spring.aop.auto=false} nothing else would make the proxies. */
    static final class ProxyRegistrar implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
