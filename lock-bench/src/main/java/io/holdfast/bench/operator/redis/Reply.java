package io.holdfast.bench.operator.redis;

import io.holdfast.bench.operator.Raw;
import io.holdfast.internal.util.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a server said to one command. Reading an error, or a value of another shape, throws {@link NoAnswer}.
 *
 * @param error empty if there is none
 */
public record Reply(String server, String command, @Nullable Object value, String error) {

    public boolean failed() {
        return !error.isEmpty();
    }

    public boolean failedWith(String start) {
        return error.startsWith(start);
    }

    /** The command is renamed, turned off, or not one of this server's. */
    public boolean isUnknownCommand() {
        return failedWith("ERR unknown") || failedWith("ERR Unknown");
    }

    public boolean isForbidden() {
        return failedWith("NOPERM") || isUnknownCommand();
    }

    public Reply require() {
        if (isForbidden()) {
            throw new NoAnswer(NoAnswer.Cause.FORBIDDEN, server, "forbids " + command + ": " + quotedError() + ".");
        }
        if (failed()) {
            throw new NoAnswer(NoAnswer.Cause.OTHER, server, "refused " + command + ": " + quotedError() + ".");
        }
        return this;
    }

    public String quotedError() {
        return Text.quote(error.replaceFirst("(?s), with args beginning with.*", ""));
    }

    public boolean isNil() {
        return require().value == null;
    }

    public Raw raw() {
        if (require().value instanceof byte[] bytes) {
            return Raw.of(bytes);
        }
        throw garbled();
    }

    public String text() {
        return raw().text();
    }

    /** An integer, or a string that holds one. */
    public long number() {
        return require().value instanceof Long number ? number : number(text());
    }

    public List<Reply> items() {
        if (require().value instanceof List<?> items) {
            return items.stream()
                    .map(item -> new Reply(server, command, item, ""))
                    .toList();
        }
        throw garbled();
    }

    public Reply item(int index) {
        if (require().value instanceof List<?> items && index < items.size()) {
            return new Reply(server, command, items.get(index), "");
        }
        throw garbled();
    }

    /** The strings of a list in which names and values alternate. */
    public Fields pairs() {
        Map<String, String> fields = new HashMap<>();
        List<Reply> items = items();
        for (int at = 0; at + 1 < items.size(); at += 2) {
            if (items.get(at + 1).value instanceof byte[]) {
                fields.put(items.get(at).text(), items.get(at + 1).text());
            }
        }
        return new Fields(this, fields);
    }

    /** The fields of INFO. */
    public Fields lines() {
        Map<String, String> fields = new HashMap<>();
        text().lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> fields.put(pair[0], pair[1]));
        return new Fields(this, fields);
    }

    /** The answer to TIME. */
    public long micros() {
        return item(0).number() * 1_000_000 + item(1).number();
    }

    private long number(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException notANumber) {
            throw garbled();
        }
    }

    private NoAnswer garbled() {
        return new NoAnswer(NoAnswer.Cause.OTHER, server, "gave an answer to " + command + " that makes no sense.");
    }

    /** The named values of a reply. Asking for one that a server leaves out throws {@link NoAnswer}. */
    public record Fields(Reply source, Map<String, String> all) {
        public String text(String name) {
            String text = all.get(name);
            if (text == null) {
                throw new NoAnswer(
                        NoAnswer.Cause.OTHER, source.server, "leaves " + name + " out of " + source.command + ".");
            }
            return text;
        }

        public long number(String name) {
            return source.number(text(name));
        }
    }
}
