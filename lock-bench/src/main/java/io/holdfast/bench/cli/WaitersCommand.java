package io.holdfast.bench.cli;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.chaos.load.RedisUsage;
import io.holdfast.chaos.load.WaiterKind;
import io.holdfast.chaos.load.WaitingCrowd;
import io.holdfast.cli.Exit;
import io.holdfast.cli.support.BadInput;
import io.holdfast.internal.util.Text;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "waiters",
        description = {
            "Measures what very many of Holdfast's waiters cost Redis while nothing moves, and how long it takes to serve them.",
            "Each kind waits for one name, and then for as many names as there are waiters. Exits with 1 if a waiter fails."
        })
final class WaitersCommand implements Callable<Integer> {
    private static final String ROW = "%-6s  %7s  %7s  %7s  %10s  %8s  %14s  %9s  %12s%n";
    private static final Duration SERVING_LIMIT = Duration.ofMinutes(10);
    private static final Duration GLANCE = Duration.ofSeconds(2);
    private static final int MOST_GLANCES = 150;

    /** A little above the budget of polls of one client. */
    private static final int CALM_SCRIPTS_PER_SECOND = 400;

    @Option(names = "--kind", paramLabel = "KIND", description = "plain, fair, shared, path or names (default: all).")
    private List<String> kindNames = new ArrayList<>();

    @Option(names = "--count", paramLabel = "N", description = "How many wait. Takes a list (default: 100000).")
    private List<String> counts = new ArrayList<>();

    @Option(names = "--redlock", description = "Use five masters, which have no fair lock, in place of one.")
    private boolean redlock;

    @Option(
            names = "--idle",
            paramLabel = "SECONDS",
            description = "How long to watch them wait (default: ${DEFAULT-VALUE}).")
    private int idleSeconds = 10;

    @Option(
            names = "--lease",
            paramLabel = "SECONDS",
            description = "The lease of the holders, whose renewals count too (default: ${DEFAULT-VALUE}).")
    private int leaseSeconds = 3600;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Override
    public Integer call() throws InterruptedException {
        List<Integer> sizes =
                new CountOption("--count", 2, 120_000).parse(counts.isEmpty() ? List.of("100000") : counts);
        if (idleSeconds < 1 || idleSeconds > 600 || leaseSeconds < 30 || leaseSeconds > 86_400) {
            throw new BadInput("Give --idle 1 to 600 seconds, and --lease 30 to 86400.");
        }
        List<WaiterKind> kinds =
                ChoiceOption.items(kindNames).stream().map(WaitersCommand::kind).toList();
        if (redlock && kinds.contains(WaiterKind.FAIR)) {
            throw new BadInput("Redlock has no fair lock. Leave out --redlock, or choose another --kind.");
        }
        PrintWriter out = command.commandLine().getOut();
        out.printf(
                ROW,
                "kind",
                "waiters",
                "names",
                "heap MB",
                "arrived, s",
                "idle CPU",
                "idle scripts/s",
                "served, s",
                "scripts each");
        boolean allServed = true;
        for (WaiterKind kind : kinds.isEmpty() ? List.of(WaiterKind.values()) : kinds) {
            for (int waiters : redlock && kind == WaiterKind.FAIR ? List.<Integer>of() : sizes) {
                allServed &= measure(kind, waiters, 1, out);
                allServed &= measure(kind, waiters, waiters, out);
            }
        }
        return Exit.of(allServed);
    }

    private static WaiterKind kind(String typed) {
        return Stream.of(WaiterKind.values())
                .filter(kind -> kind.name().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> new BadInput("Cannot use " + Text.quote(typed)
                        + " for --kind. It takes plain, fair, shared, path or names."));
    }

    private boolean measure(WaiterKind kind, int waiters, int names, PrintWriter out) throws InterruptedException {
        String label = kind.name().toLowerCase(Locale.ROOT);
        Duration lease = Duration.ofSeconds(leaseSeconds);
        try (Deployment redis = Deployment.start(redlock ? Layout.FIVE_MASTER : Layout.SINGLE);
                LockClient holding = connect(redis, lease);
                LockClient waiting = connect(redis, lease)) {
            WaitingCrowd crowd = new WaitingCrowd(redis, kind, holding, names, lease);
            long heapBefore = usedHeap();
            long startedAt = System.nanoTime();
            crowd.startWaiting(waiting, waiters);
            letThemArrive(crowd);
            Duration arriving = Duration.ofNanos(System.nanoTime() - startedAt);
            RedisUsage idle = crowd.idle(Duration.ofSeconds(idleSeconds));
            long heap = usedHeap() - heapBefore;
            RedisUsage serving = crowd.serve(SERVING_LIMIT);
            out.printf(
                    ROW,
                    label,
                    waiters,
                    names,
                    heap >> 20,
                    arriving.toSeconds(),
                    String.format(Locale.ROOT, "%.1f%%", 100 * idle.cpuShare()),
                    Math.round(idle.scriptsPerSecond()),
                    String.format(Locale.ROOT, "%.1f", serving.seconds()),
                    String.format(Locale.ROOT, "%.1f", serving.scripts() / waiters));
            return true;
        } catch (ExecutionException | CompletionException | IllegalStateException failure) {
            out.printf(Locale.ROOT, "%-6s  %7d  %7d  failed: %s%n", label, waiters, names, failure.getMessage());
            return false;
        } finally {
            out.flush();
        }
    }

    /** Their first requests are over when Redis has calmed down. If it does not, they are measured as they are. */
    private static void letThemArrive(WaitingCrowd crowd) throws InterruptedException, ExecutionException {
        int calm = 0;
        for (int glance = 0; glance < MOST_GLANCES && calm < 2; glance++) {
            calm = crowd.idle(GLANCE).scriptsPerSecond() < CALM_SCRIPTS_PER_SECOND ? calm + 1 : 0;
        }
    }

    private LockClient connect(Deployment redis, Duration lease) {
        Topology topology = redlock ? redis.topology().withMaxLease(lease) : redis.topology();
        return LockClient.create(JedisBackend.connect(topology));
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
