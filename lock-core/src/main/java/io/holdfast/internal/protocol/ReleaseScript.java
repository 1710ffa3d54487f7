package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ExternalLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of {@code release.lua}. Those that are empty and last are left out. */
final class ReleaseScript {
    private ReleaseScript() {}

    static List<byte[]> arguments(
            Master master,
            LockSpec spec,
            byte[] owner,
            long tombstoneMillis,
            byte[] groupLease,
            long askedAt,
            ExternalLock.@Nullable Owner external) {
        List<byte[]> arguments = Master.arguments(Scripts.RELEASE, owner, Bytes.of(tombstoneMillis));
        if (groupLease.length > 0 || master.sharesKeysWithRedisson(spec)) {
            arguments.add(groupLease);
        }
        if (master.sharesKeysWithRedisson(spec)) {
            arguments.addAll(RedissonInterop.releaseArguments(spec, askedAt));
        }
        if (external != null) {
            arguments.add(Bytes.of(external.field()));
        }
        return arguments;
    }
}
