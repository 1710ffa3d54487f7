package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddedWrappersTest {

    /** A wrapper that inherited a new default method of the API would hide the added lock's own. */
    @ParameterizedTest
    @ValueSource(
            classes = {
                AddedCandidate.class,
                AddedStore.class,
                AddedClient.class,
                AddedClient.AddedLock.class,
                AddedClient.AddedHold.class
            })
    void itPassesOnEveryMethodOfItsInterface(Class<?> wrapper) {
        assertThat(wrapper.getMethods())
                .filteredOn(method -> !Modifier.isStatic(method.getModifiers()))
                .noneMatch(method -> method.getDeclaringClass().isInterface());
    }
}
