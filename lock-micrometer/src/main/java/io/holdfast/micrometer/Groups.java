package io.holdfast.micrometer;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sorts lock names into groups. These are fixed in advance, so that no name can become a tag, and so that each counter
 * can be seen at zero before its first event.
 */
final class Groups {
    static final String OTHER = "other";

    private static final Logger LOG = LoggerFactory.getLogger(Groups.class);

    private final Map<String, Predicate<String>> tests;
    private final AtomicBoolean warned = new AtomicBoolean();

    Groups(Map<String, Predicate<String>> tests) {
        this.tests = new LinkedHashMap<>(tests);
    }

    List<String> all() {
        return Stream.concat(tests.keySet().stream(), Stream.of(OTHER)).toList();
    }

    String of(String lockName) {
        for (Map.Entry<String, Predicate<String>> group : tests.entrySet()) {
            try {
                if (group.getValue().test(lockName)) {
                    return group.getKey();
                }
            } catch (RuntimeException failure) {
                if (warned.compareAndSet(false, true)) {
                    LOG.warn("The test of lock group \"{}\" threw, which counts as no.", group.getKey(), failure);
                }
            }
        }
        return OTHER;
    }
}
