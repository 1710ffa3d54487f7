package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Swaps servers' ports for their proxies' in a Sentinel's replies and events. All have five digits: see {@link Port}. */
final class SentinelRewriter implements UnaryOperator<byte[]> {
    /** A port after the host: in the same string, as the next element, or as the value of the next field. */
    private static final Pattern ADDRESS = Pattern.compile("(" + Pattern.quote(Loopback.HOST)
            + "(?:[ :,]|\r\n(?:\\$\\d+\r\n(?:master-)?port\r\n)?\\$5\r\n))(\\d{5})(?!\\d)");

    private final Map<String, String> proxyPorts = new ConcurrentHashMap<>();

    void redirect(int serverPort, int proxyPort) {
        proxyPorts.put(Integer.toString(serverPort), Integer.toString(proxyPort));
    }

    @Override
    public byte[] apply(byte[] wholeReplies) {
        return ADDRESS.matcher(new String(wholeReplies, ISO_8859_1))
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) + proxyPorts.getOrDefault(found.group(2), found.group(2))))
                .getBytes(ISO_8859_1);
    }
}
