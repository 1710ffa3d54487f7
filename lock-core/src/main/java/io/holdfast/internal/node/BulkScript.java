package io.holdfast.internal.node;

import java.util.List;

/**
 * A script that does the work of several calls of another, which spares Redis most of what each script costs. It answers with a list that
 * has one element for each call: the call's usual answer, or null if it has done nothing for that call, which is then sent by itself.
 *
 * <p>The lists are indexes into one call's keys and arguments. Calls go together only if they carry an equal {@code BulkScript}, and agree in
 * the shared keys and arguments. The script gets each call's own keys and then the shared ones, and the shared arguments and then each call's own.
 *
 * @param prefix the key prefix under which the server is known to keep all keys in one place
 */
public record BulkScript(
        Script script,
        String prefix,
        List<Integer> ownKeys,
        List<Integer> sharedKeys,
        List<Integer> sharedArgs,
        List<Integer> ownArgs) {}
