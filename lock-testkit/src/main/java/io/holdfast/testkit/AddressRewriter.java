package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Swaps servers' ports for their proxies' in what Sentinels and cluster nodes tell a client. All have five digits: see
 * {@link Port}.
 */
final class AddressRewriter implements UnaryOperator<byte[]> {
    /** In the same string, as the next element (text or number), or as the value of the next field. */
    private static final String AFTER_HOST =
            Pattern.quote(Loopback.HOST) + "(?:[ :,]|\r\n:|\r\n(?:\\$\\d+\r\n(?:master-)?port\r\n)?\\$5\r\n)";

    /** CLUSTER SHARDS gives the port before the host. */
    private static final String AS_NUMBER_FIELD = "\nport\r\n:";

    private static final Pattern PORT = Pattern.compile("(" + AFTER_HOST + "|" + AS_NUMBER_FIELD + ")(\\d{5})(?!\\d)");

    private final Map<String, String> proxyPorts = new ConcurrentHashMap<>();

    void redirect(int serverPort, int proxyPort) {
        proxyPorts.put(Integer.toString(serverPort), Integer.toString(proxyPort));
    }

    @Override
    public byte[] apply(byte[] wholeReplies) {
        String text = new String(wholeReplies, ISO_8859_1);
        // Every reply of a cluster node comes through here, in benchmarks too, and hardly any names a server.
        if (!text.contains(Loopback.HOST)) {
            return wholeReplies;
        }
        return PORT.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) + proxyPorts.getOrDefault(found.group(2), found.group(2))))
                .getBytes(ISO_8859_1);
    }
}
