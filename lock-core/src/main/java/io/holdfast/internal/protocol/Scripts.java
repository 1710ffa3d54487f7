package io.holdfast.internal.protocol;

import io.holdfast.internal.node.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The protocol's scripts. Each is one file, with the files of {@code lib} that it includes. Those about a lock start with {@code basics.lua}. */
final class Scripts {
    private static final Pattern INCLUDE = Pattern.compile("(?m)^--#include (\\w+)$");
    private static final String BASICS = read("lib/basics");
    private static final String BACKUPS = read("lib/backups");
    private static final IdentityHashMap<Script, Script> WITH_BACKUPS = new IdentityHashMap<>();

    static final Script ACQUIRE = aboutLock("acquire", "acquire", false);
    static final Script RELAY = aboutLock("relay", "acquire", true);
    static final Script VOTE = aboutLock("vote", "vote", false);
    static final Script RELAY_VOTE = aboutLock("relay", "vote", true);
    static final Script RELEASE = aboutLock("release", "release", true);
    static final Script EXTEND = aboutLock("extend", "extend", false);
    static final Script DESCRIBE = aboutLock("describe", "describe", false);
    static final Script EXPIRE = aboutLock("expire", "expire", false);
    static final Script RECLAIM = aboutLock("reclaim", "reclaim", false);
    static final Script INSPECT = aboutLock("inspect", "inspect", false);
    static final Script FORCE = aboutLock("force", "force", true);
    static final Script CERTIFY = Script.of("certify", BASICS + read("certify"));
    static final Script ACQUIRE_MANY = Script.of("acquire", BASICS + read("acquire-many"));
    static final Script VOTE_MANY = Script.of("vote", BASICS + read("vote-many"));
    static final Script RELEASE_MANY = Script.of("release", read("release-many"));
    static final Script SHARDS = Script.of("shards", read("shards"));
    static final Script EPOCH = Script.of("epoch", read("epoch"));
    static final Script WRITABLE = Script.of("writable", read("writable"));
    static final Script ECHO = Script.of("echo", read("echo"));
    static final Script PROBE = Script.of("probe", read("probe"));

    private Scripts() {}

    /** The same script for a server that may evict. It takes the key of the backups after its own keys. */
    static Script withBackups(Script aboutLock) {
        return Objects.requireNonNull(WITH_BACKUPS.get(aboutLock));
    }

    private static Script aboutLock(String operation, String file, boolean removes) {
        String body = read(file);
        String wrapped = BACKUPS + "return withBackups(function()\n" + body + "end)\n";
        Script script = Script.of(operation, BASICS + body).removing(removes);
        WITH_BACKUPS.put(script, Script.of(operation, BASICS + wrapped).removing(removes));
        return script;
    }

    /** Comments and indentation are a third of the text, and Redis needs neither. */
    private static String read(String file) {
        try (InputStream source = Objects.requireNonNull(Scripts.class.getResourceAsStream(file + ".lua"), file)) {
            return INCLUDE.matcher(new String(source.readAllBytes(), StandardCharsets.UTF_8))
                    .replaceAll(include -> Matcher.quoteReplacement(read("lib/" + include.group(1))))
                    .replaceAll("(?m)^ *(--.*)?", "");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
