package io.holdfast.bench.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A store that candidates of a run bring in place of Redis. It has a version and a durability, or else is missing.
 *
 * @param candidates the ids of those that use it
 * @param durability what is on disk before a grant is answered
 * @param missing the line that says why its candidates were left out
 */
public record StoreInfo(
        String name,
        List<String> candidates,
        @Nullable String version,
        @Nullable String durability,
        @Nullable String missing) {}
