package io.holdfast.testkit;

/** An error reply. The message is the server's own, code first, as in {@code WRONGTYPE Operation against...}. */
public final class RedisErrorException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RedisErrorException(String reply) {
        super(reply);
    }
}
