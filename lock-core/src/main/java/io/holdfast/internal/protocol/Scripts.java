package io.holdfast.internal.protocol;

import io.holdfast.internal.node.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The protocol's scripts. Redis has no includes, so each is the files that it needs followed by its own. */
final class Scripts {
    static final Script ACQUIRE =
            load("acquire", "common grant ask free enqueue busy outlast holders waiters queue take");
    static final Script VOTE =
            load("vote", "common grant ask standing ballot unopposed enqueue outlast holders waiters queue take");
    static final Script RELAY =
            load("relay", "common grant ask standing ballot enqueue outlast holders waiters queue take");
    static final Script RELEASE = load("release", "common leave grant waiters handover outlast holders queue");
    static final Script EXTEND = load("extend", "common outlast renew grant holders waiters queue standing");
    static final Script INSPECT = load("inspect", "common");
    static final Script FORCE = load("force", "common grant outlast holders waiters queue");
    static final Script PROBE = load("probe", "");
    static final Script FOUND = load("found", "standing");

    private Scripts() {}

    private static Script load(String name, String needs) {
        String source = Pattern.compile(" ")
                .splitAsStream((needs + " " + name).strip())
                .map(Scripts::read)
                .collect(Collectors.joining());
        return Script.of(name, source);
    }

    private static String read(String part) {
        try (InputStream file = Objects.requireNonNull(Scripts.class.getResourceAsStream(part + ".lua"), part)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
