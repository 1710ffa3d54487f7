package io.holdfast.internal.protocol;

import io.holdfast.internal.node.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The protocol's scripts. Redis has no includes, so each is the files that it needs followed by its own. */
final class Scripts {
    static final Script ACQUIRE = load("acquire", "common", "free", "holders", "queue", "standing", "take");
    static final Script RELAY = load("relay", "common", "holders", "queue", "standing", "take");
    static final Script RELEASE = load("release", "common", "leave", "holders", "queue");
    static final Script EXTEND = load("extend", "common", "renew", "holders", "queue", "standing");
    static final Script INSPECT = load("inspect", "common");
    static final Script FORCE = load("force", "common", "holders", "queue");
    static final Script PROBE = load("probe");
    static final Script FOUND = load("found", "standing");

    private Scripts() {}

    private static Script load(String name, String... needs) {
        StringBuilder source = new StringBuilder();
        for (String part : needs) {
            source.append(read(part));
        }
        return Script.of(name, source.append(read(name)).toString());
    }

    private static String read(String part) {
        try (InputStream file = Objects.requireNonNull(Scripts.class.getResourceAsStream(part + ".lua"), part)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
