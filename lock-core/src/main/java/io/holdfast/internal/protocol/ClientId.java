package io.holdfast.internal.protocol;

import io.holdfast.internal.util.ThisProcess;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;

/** A backend's random id, which is part of its owner ids and of its channel's name. */
public final class ClientId {
    static final byte[] PROCESS = Bytes.of(ThisProcess.NAME);

    private static final int RANDOM_BYTES = 15;

    private final String client;
    private final AtomicLong sequence = new AtomicLong();

    public ClientId() {
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        client = Base64.getUrlEncoder().encodeToString(random);
    }

    /** The first part is the version of the stored format. The last is that of {@link ShardChannels#tagFor}. */
    String newOwner(String tag) {
        return "hf1:" + client + ":" + sequence.incrementAndGet() + tag;
    }

    /**
     * The client's channel. The scripts derive the same name from an owner id, so the two formats must stay in step.
     */
    String channel(String prefix) {
        return prefix + "inbox:" + client;
    }
}
