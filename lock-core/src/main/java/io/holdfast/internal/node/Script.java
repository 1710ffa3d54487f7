package io.holdfast.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script that is safe to repeat and answers with one string. It is equal only to itself. */
public final class Script {
    /**
     * Stands for the plain command TIME, which answers {@code <seconds> <microseconds>}. It takes a script's place where no key can be
     * named, since some hosted services refuse a script without one.
     */
    public static final Script TIME = of("time", "");

    private final String name;
    private final String source;
    private final boolean removes;
    private final byte[] encodedName;
    private final byte[] encodedSha1;

    private Script(String name, String source, boolean removes) {
        this.name = name;
        this.source = source;
        this.removes = removes;
        this.encodedName = name.getBytes(UTF_8);
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8));
            this.encodedSha1 = HexFormat.of().formatHex(digest).getBytes(UTF_8);
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("Every JVM has SHA-1.", impossible);
        }
    }

    public static Script of(String name, String source) {
        return new Script(name, source, false);
    }

    public Script removing(boolean does) {
        return new Script(name, source, does);
    }

    public String name() {
        return name;
    }

    public String source() {
        return source;
    }

    /** Whether it answers with what it has removed, which a second run cannot tell. */
    public boolean removes() {
        return removes;
    }

    /** The name under which Redis caches it, in hex. */
    public String sha1() {
        return new String(encodedSha1, UTF_8);
    }

    /** The name as an argument. The array is shared. */
    public byte[] encodedName() {
        return encodedName;
    }

    /** The {@link #sha1} as an argument. The array is shared. */
    public byte[] encodedSha1() {
        return encodedSha1;
    }

    @Override
    public String toString() {
        return name;
    }
}
