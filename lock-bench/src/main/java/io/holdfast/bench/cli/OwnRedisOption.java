package io.holdfast.bench.cli;

import io.holdfast.Topology;
import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.OwnRedis;
import io.holdfast.cli.redis.NoAnswer;
import io.holdfast.cli.redis.UriArguments;
import io.holdfast.cli.support.BadInput;
import io.holdfast.testkit.Layout;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --redis} option of {@code bench}. HOLDFAST_REDIS does not count: load goes only where it is sent. */
final class OwnRedisOption {
    static final String NAME = "--redis";

    private static final String ONE_MASTER = "bench " + NAME + " measures one master, outside any cluster.";

    @Option(
            names = NAME,
            paramLabel = "URI",
            description = "Puts the load on this server of yours, under a prefix that is removed afterwards:"
                    + " redis://[user@]host[:port][/db], or rediss:// for TLS. The password comes from the URI or"
                    + " HOLDFAST_REDIS_PASSWORD.")
    private List<String> uris = new ArrayList<>();

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    boolean isGiven() {
        return !uris.isEmpty();
    }

    OwnRedis server() {
        Holdfast root = (Holdfast) command.root().userObject();
        List<String> servers = UriArguments.expand(
                uris, root.variable("HOLDFAST_REDIS_USER"), root.variable("HOLDFAST_REDIS_PASSWORD"));
        if (servers.size() != 1) {
            throw new BadInput(NAME + " names " + servers.size() + " servers. " + ONE_MASTER);
        }
        try {
            Topology.single(servers.get(0));
        } catch (IllegalArgumentException refused) {
            throw new BadInput(String.valueOf(refused.getMessage()));
        }
        return new OwnRedis(servers.get(0));
    }

    /** Returns the server's version. The operator's advice is replaced where it names options that bench lacks. */
    static String examine(OwnRedis server) {
        try {
            return server.examine();
        } catch (BadInput otherKind) {
            throw new BadInput(String.valueOf(otherKind.getMessage()).replaceFirst("\\. .*", ". ") + ONE_MASTER);
        } catch (NoAnswer trouble) {
            throw new BadInput(String.valueOf(trouble.getMessage())
                            .replaceFirst(
                                    "Give a private CA.*",
                                    "For a private CA, set javax.net.ssl.trustStore in JAVA_TOOL_OPTIONS.")
                    + (trouble.why() == NoAnswer.Cause.FORBIDDEN
                            ? " Without SCAN and DEL the run could not remove its keys."
                            : ""));
        }
    }

    /** Refuses a URI without quoting it. The usual error would repeat it, password included. */
    static void refuseStrayUri(String word) {
        if (word.matches("(?s).*(://|:.*@).*")) {
            throw new BadInput("A URI stands among the values of another option. It goes after " + NAME + ".");
        }
    }

    static void requireSingle(List<Layout> chosen) {
        if (!chosen.equals(List.of(Layout.SINGLE))) {
            throw new BadInput(
                    "--topology chooses among the servers that bench starts itself. Leave it out: " + ONE_MASTER);
        }
    }

    static void requirePossible(Cell cell) {
        if (cell.candidate().store().isPresent()) {
            throw new BadInput(cell.candidate().id() + " does not run on Redis, so it cannot go with " + NAME + ".");
        }
        if (!cell.rtt().isZero()) {
            throw new BadInput("--rtt cannot go with " + NAME + ". The delay is that of the network to your server.");
        }
    }
}
