package io.holdfast.spring;

import io.holdfast.LockClient;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Where there is Actuator, and the application exposes it, gives the endpoint {@code holdfast}. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnClass(
        name = "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
@ConditionalOnSingleCandidate(LockClient.class)
public final class HoldfastEndpointAutoConfiguration {

    HoldfastEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnAvailableEndpoint
    HoldfastEndpoint holdfastEndpoint(LockClient locks) {
        return new HoldfastEndpoint(locks);
    }
}
