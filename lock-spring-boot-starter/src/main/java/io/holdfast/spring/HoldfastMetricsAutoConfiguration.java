package io.holdfast.spring;

import io.holdfast.LockClient;
import io.holdfast.micrometer.LockMetrics;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Where there is Micrometer, gives the client's meters as a bean, which Actuator binds to its registries. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
@ConditionalOnSingleCandidate(LockClient.class)
public final class HoldfastMetricsAutoConfiguration {

    HoldfastMetricsAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    LockMetrics lockMetrics(LockClient locks) {
        return LockMetrics.of(locks);
    }
}
