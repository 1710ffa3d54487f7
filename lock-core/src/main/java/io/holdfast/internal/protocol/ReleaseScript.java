package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ExternalLock;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.spi.CallMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the call of {@code release.lua}. Arguments that are not needed and come last are left out. */
final class ReleaseScript {
    private ReleaseScript() {}

    /**
     * What a release has to see to.
     *
     * @param tombstoneMillis 0 unless a request of the owner may still be on its way
     * @param unopposed whether the owner got the lock without waiting, so that probably nobody waits for it now
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Release(
            byte[] owner,
            @Nullable SentRequest lastRequest,
            long tombstoneMillis,
            byte[] groupLease,
            boolean unopposed,
            ExternalLock.@Nullable Owner external) {}

    static ScriptCall call(Master master, LockSpec spec, Release release, CallMode mode) {
        boolean besideRedisson = master.sharesKeysWithRedisson(spec);
        boolean simple = release.tombstoneMillis == 0 && release.groupLease.length == 0 && !besideRedisson;
        List<byte[]> arguments = simple
                ? List.of(Scripts.RELEASE.encodedName(), release.owner)
                : Master.arguments(Scripts.RELEASE, release.owner, Bytes.of(release.tombstoneMillis));
        if (release.groupLease.length > 0 || besideRedisson) {
            arguments.add(release.groupLease);
        }
        SentRequest last = release.lastRequest;
        if (besideRedisson) {
            arguments.addAll(RedissonInterop.releaseArguments(spec, last == null ? System.nanoTime() : last.at()));
        }
        if (release.external != null) {
            arguments.add(Bytes.of(release.external.field()));
        }
        LockKeys keys = spec.keys();
        List<byte[]> touched = release.tombstoneMillis > 0 ? keys.withTombstone(release.owner, false) : keys.basic();
        return master.call(Scripts.RELEASE, keys, touched, arguments, 0, master.deadline(), mode)
                .inBulk(
                        simple
                                        && release.unopposed
                                        && last != null
                                        && spec.request().isPassable()
                                ? last.bulkRelease()
                                : null);
    }
}
