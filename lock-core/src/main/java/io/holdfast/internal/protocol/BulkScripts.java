package io.holdfast.internal.protocol;

import io.holdfast.internal.node.BulkScript;
import java.util.List;

/** Which keys and arguments of a request for one lock the scripts for several locks take, under one key prefix. */
record BulkScripts(BulkScript acquire, BulkScript vote, BulkScript release) {
    // The keys, as LockKeys lists them.
    private static final int LOCK = 0;
    private static final int COUNTER = 1;
    private static final int QUEUE = 2;
    private static final int SHARES = 4;
    private static final int TOMBSTONE = 5;
    private static final int MARKER = 6;

    // The arguments, as acquire.lua and vote.lua list them, but from 0.
    private static final int OPERATION = 0;
    private static final int OWNER = 1;
    private static final int LEASE = 2;
    private static final int SPARE_TOKENS = 3;
    private static final int PROCESS = 4;
    private static final int BALLOT = 11;

    static BulkScripts under(String prefix) {
        List<Integer> keys = List.of(LOCK, COUNTER, QUEUE, TOMBSTONE);
        List<Integer> terms = List.of(OPERATION, LEASE, SPARE_TOKENS, PROCESS);
        return new BulkScripts(
                new BulkScript(Scripts.ACQUIRE_MANY, prefix, keys, List.of(), terms, List.of(OWNER)),
                new BulkScript(Scripts.VOTE_MANY, prefix, keys, List.of(MARKER), terms, List.of(OWNER, BALLOT)),
                new BulkScript(
                        Scripts.RELEASE_MANY,
                        prefix,
                        List.of(LOCK, QUEUE, SHARES),
                        List.of(),
                        List.of(OPERATION),
                        List.of(OWNER)));
    }
}
