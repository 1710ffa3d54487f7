package io.holdfast.internal.transport;

/**
 * Where a server listens.
 *
 * @param host a name or an address; IPv6 without brackets
 */
public record Address(String host, int port) {

    /**
     * Reads {@code host:port} as Redis writes it, where the host may be empty, or IPv6 without brackets.
     *
     * @throws NumberFormatException if there is no port
     */
    public static Address parse(String text) {
        int colon = text.lastIndexOf(':');
        return new Address(text.substring(0, Math.max(0, colon)), Integer.parseInt(text.substring(colon + 1)));
    }

    /** A cluster node that names no host means the one on which it was reached. */
    Address namedBy(Address source) {
        return host.isEmpty() ? new Address(source.host, port) : this;
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
