package io.holdfast.spring;

import io.holdfast.LeaderTask;
import io.holdfast.LockHandle;
import io.holdfast.internal.util.Checks;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.ReflectionUtils;

/** Finds the {@link WhileLeader} methods of an application, and refuses those that could not keep to one leader. */
final class LeaderMethods {
    private LeaderMethods() {}

    /** The tasks by the names of their elections. It makes a lazy bean that has one, since nothing else might. */
    static Map<String, LeaderTask> find(ConfigurableListableBeanFactory beans, Environment environment) {
        Map<String, LeaderTask> tasks = new LinkedHashMap<>();
        for (String beanName : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = AutoProxyUtils.determineTargetClass(beans, beanName);
            if (type == null || ScopedProxyUtils.isScopedTarget(beanName)) {
                continue;
            }
            annotatedIn(type).forEach((method, annotation) -> {
                check(method, type, beans);
                String name = Checks.name(environment.resolveRequiredPlaceholders(annotation.value()));
                if (name.contains("#{")) {
                    throw refusal(method, "#{...} is not evaluated in its name. Use a ${...} placeholder.");
                }
                if (tasks.put(name, task(beans.getBean(beanName), method)) != null) {
                    throw refusal(method, "another method stands in the same election, and only one would ever run.");
                }
            });
        }
        return tasks;
    }

    private static Map<Method, WhileLeader> annotatedIn(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, WhileLeader.class)) {
            return Map.of();
        }
        try {
            return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<WhileLeader>)
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, WhileLeader.class));
        } catch (IllegalStateException | LinkageError unreadable) {
            // A library's bean may have methods whose types are not on the class path.
            return Map.of();
        }
    }

    private static void check(Method method, Class<?> type, ConfigurableListableBeanFactory beans) {
        if (!List.of(void.class, Void.class).contains(method.getReturnType())
                || AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
            throw refusal(method, "it must return void and not be @Async, since the lead ends when it returns.");
        }
        Callers.annotationThatCalls(method).ifPresent(other -> {
            throw refusal(
                    method,
                    "Spring would also call it on instances that do not lead, for its @" + other
                            + ". Remove that, and loop in the method. For a job that runs once in each tick, "
                            + "use @Scheduled and @Locked with a minHold.");
        });
        if (beans.getBeanProvider(TransactionAttributeSource.class).stream()
                .anyMatch(source -> source.getTransactionAttribute(method, type) != null)) {
            throw refusal(
                    method,
                    "it or its class is @Transactional, so the whole term would be one transaction. "
                            + "Call a transactional method of another bean for each step.");
        }
        List<Class<?>> parameters = List.of(method.getParameterTypes());
        if (!parameters.isEmpty() && !parameters.equals(List.of(LockHandle.class))) {
            throw refusal(method, "it must take no argument, or one LockHandle.");
        }
    }

    private static LeaderTask task(Object bean, Method method) {
        Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
        ReflectionUtils.makeAccessible(invocable);
        return leadership -> {
            LockHandle outer = CurrentLock.replace(leadership);
            try {
                invocable.invoke(bean, method.getParameterCount() == 0 ? new Object[0] : new Object[] {leadership});
            } catch (InvocationTargetException failed) {
                ReflectionUtils.rethrowException(failed.getTargetException());
            } finally {
                CurrentLock.replace(outer);
            }
        };
    }

    private static IllegalStateException refusal(Method method, String why) {
        return new IllegalStateException("@WhileLeader on " + method.toGenericString() + " cannot be honoured: " + why);
    }
}
