package io.holdfast.spring;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ClassUtils;

/** Reads from a method's annotations whether a framework calls it. */
final class Callers {
    /**
     * By name, since most are optional. They are also found on other annotations: {@code MessageMapping} is on the listeners for JMS,
     * Kafka, RabbitMQ and Pulsar.
     */
    private static final List<String> ANNOTATIONS = List.of(
            Scheduled.class.getName(),
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "org.springframework.context.event.EventListener",
            "org.springframework.messaging.handler.annotation.MessageMapping",
            "org.springframework.integration.annotation.ServiceActivator",
            "org.springframework.web.bind.annotation.RequestMapping",
            "org.springframework.web.service.annotation.HttpExchange",
            "org.springframework.boot.actuate.endpoint.annotation.ReadOperation",
            "org.springframework.boot.actuate.endpoint.annotation.WriteOperation",
            "org.springframework.boot.actuate.endpoint.annotation.DeleteOperation",
            "org.springframework.jmx.export.annotation.ManagedOperation");

    private Callers() {}

    static boolean isScheduled(Method method) {
        return annotationsOn(method).isPresent(Scheduled.class);
    }

    /** The short name of an annotation that has the method called, as it is written there. */
    static Optional<String> annotationThatCalls(Method method) {
        MergedAnnotations annotations = annotationsOn(method);
        return ANNOTATIONS.stream()
                .filter(annotations::isPresent)
                .map(name ->
                        ClassUtils.getShortName(annotations.get(name).getRoot().getType()))
                .findFirst();
    }

    private static MergedAnnotations annotationsOn(Method method) {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    }
}
