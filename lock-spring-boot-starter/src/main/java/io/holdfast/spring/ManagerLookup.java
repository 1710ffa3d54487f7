package io.holdfast.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** Spring's own rules for choosing a method's transaction manager, which it shows only to subclasses. */
final class ManagerLookup extends TransactionAspectSupport {
    ManagerLookup(BeanFactory beans) {
        setBeanFactory(beans);
        beans.getBeanProvider(TransactionInterceptor.class)
                .ifUnique(interceptor -> setTransactionManager(interceptor.getTransactionManager()));
    }

    @Nullable
    TransactionManager find(TransactionAttribute transaction, Class<?> beanClass) {
        return determineTransactionManager(transaction, beanClass);
    }
}
