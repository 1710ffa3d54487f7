package io.holdfast.internal.protocol;

import io.holdfast.LockMode;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.protocol.AcquireRequest.Ballot;
import io.holdfast.internal.protocol.AcquireRequest.Intent;
import io.holdfast.spi.Precedence;
import java.util.Arrays;
import java.util.List;

/** Builds the call of {@code acquire.lua} or {@code vote.lua}, whose first lines describe the arguments. */
final class AcquireScript {
    private static final int REQUIRED_ARGUMENTS = 7;

    private AcquireScript() {}

    /** The last three arguments may be empty. {@code previous} is an owner to release first. */
    static ScriptCall call(
            Master master,
            LockSpec spec,
            SentRequest sent,
            byte[] owner,
            byte[] groupLease,
            byte[] externalField,
            byte[] previous) {
        AcquireRequest request = sent.request();
        Ballot ballot = request.ballot();
        boolean relays = previous.length > 0;
        Script script = ballot == null
                ? (relays ? Scripts.RELAY : Scripts.ACQUIRE)
                : (relays ? Scripts.RELAY_VOTE : Scripts.VOTE);
        boolean plain = !relays && spec.request().isPassable() && !master.sharesKeysWithRedisson(spec);
        byte[][] all = {
            script.encodedName(),
            owner,
            Bytes.of(spec.lease().duration().toMillis()),
            Bytes.of(spec.spareTokens()),
            ClientId.PROCESS,
            request.intent().word(),
            Bytes.of(request.number()),
            groupLease,
            plain && ballot == null ? Bytes.NONE : Bytes.of(kind(master, spec, request)),
            externalField,
            previous,
            ballot == null ? Bytes.NONE : encode(master, ballot)
        };
        // Each argument costs Redis half as much as a command.
        int count = all.length;
        while (count > REQUIRED_ARGUMENTS && all[count - 1].length == 0) {
            count--;
        }
        boolean checksRestart = ballot != null && master.options().restartCheck();
        List<byte[]> keys = spec.keys().withTombstone(owner, checksRestart);
        List<byte[]> arguments = Arrays.asList(Arrays.copyOf(all, count));
        ScriptCall call = master.call(
                        script, spec.keys(), keys, arguments, master.replicaAcks(), request.deadline(), request.mode())
                .followedBy(sent.readBack(checksRestart));
        boolean simple = plain
                && groupLease.length == 0
                && request.intent() != Intent.STAND_BY
                && (ballot == null || checksRestart);
        BulkScripts bulk = simple ? sent.bulkScripts() : null;
        return bulk == null ? call : call.inBulk(ballot == null ? bulk.acquire() : bulk.vote());
    }

    private static String kind(Master master, LockSpec spec, AcquireRequest request) {
        LockMode mode = spec.request().mode();
        Precedence precedence = spec.request().precedence();
        String service;
        if (master.sharesKeysWithRedisson(spec)) {
            service = "wake";
        } else if (request.ballot() != null) {
            service = "vote";
        } else {
            service = precedence == Precedence.FAIR ? "fair" : "hand-over";
        }
        String place = switch (precedence) {
            case USUAL -> " usual ";
            case FAIR -> " fair ";
            case AHEAD -> " ahead ";
        };
        return spec.modeName(mode) + place + service;
    }

    private static byte[] encode(Master master, Ballot ballot) {
        return Bytes.of(ballot.proposal() + " " + ballot.rank() + " "
                + master.options().maxLease().toMillis());
    }
}
