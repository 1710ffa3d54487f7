package io.holdfast.jdbc.internal;

import static io.holdfast.LockMode.EXCLUSIVE;
import static io.holdfast.LockMode.INTENT_EXCLUSIVE;
import static io.holdfast.LockMode.INTENT_SHARED;
import static io.holdfast.LockMode.SHARED;

import io.holdfast.LockMode;
import java.util.List;
import java.util.Map;

/**
 * One row of the table.
 *
 * @param tokens the highest token of each mode. A mode that has had none may be absent
 * @param generation drawn at random when the row is inserted, so a row that was pruned and inserted again has another
 */
record FenceRow(String id, Map<LockMode, Long> tokens, long generation) {
    /** In the order of their columns. */
    static final List<LockMode> MODES = List.of(EXCLUSIVE, SHARED, INTENT_EXCLUSIVE, INTENT_SHARED);

    private static final Map<LockMode, List<LockMode>> CONFLICTS = Map.of(
            EXCLUSIVE, MODES,
            SHARED, List.of(EXCLUSIVE, INTENT_EXCLUSIVE),
            INTENT_EXCLUSIVE, List.of(EXCLUSIVE, SHARED),
            INTENT_SHARED, List.of(EXCLUSIVE));

    long token(LockMode mode) {
        return tokens.getOrDefault(mode, 0L);
    }

    long highestToken() {
        return MODES.stream().mapToLong(this::token).max().orElseThrow();
    }

    /** An equal token is the holder's own, from an earlier transaction or a re-entry. */
    boolean refuses(LockMode mode, long token) {
        return CONFLICTS.getOrDefault(mode, MODES).stream().anyMatch(other -> token(other) > token);
    }
}
