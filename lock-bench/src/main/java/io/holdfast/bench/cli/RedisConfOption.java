package io.holdfast.bench.cli;

import io.holdfast.bench.cli.RedisConfFile.Directive;
import io.holdfast.bench.results.Environment;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import io.holdfast.internal.util.Text;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.SharedRedisConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --redis-conf} option of the commands that start Redis servers. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class RedisConfOption {
    static final String NAME = "--redis-conf";

    /** What Redis does when its file has no {@code save}. Without a file, the rig's servers take no snapshots. */
    private static final List<Directive> DEFAULT_SAVES = Stream.of("3600 1", "300 100", "60 10000")
            .map(point -> new Directive("save", List.of(point.split(" "))))
            .toList();

    /** Directives that {@code CONFIG GET} does not list. */
    private static final Set<String> UNLISTED = Set.of("include", "user", "rename-command", "loadmodule");

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = NAME,
            paramLabel = "FILE",
            description =
                    "Gives the Redis servers the settings of this redis.conf, but for addresses, files and logins.")
    private @Nullable String typed;

    boolean isGiven() {
        return typed != null;
    }

    /** Has Redis check the file, and gives its settings to every server that this command starts from now on. */
    Environment.Source apply() throws IOException {
        if (typed == null) {
            return Environment::detect;
        }
        if (typed.isBlank()) {
            throw new BadInput(NAME + " needs the name of a redis.conf.");
        }
        RedisConfFile file = RedisConfFile.read(TypedPaths.of(typed));
        try (RedisServer plain = RedisServer.start()) {
            List<Directive> applied = choose(file, plain);
            List<String> lines = applied.stream().map(Directive::toLine).toList();
            try (RedisServer configured = start(file, lines)) {
                // Redis's own spelling, so that neither units nor restated defaults make two runs differ.
                List<String> changed = applied.stream()
                        .map(Directive::name)
                        .distinct()
                        .sorted()
                        .filter(name -> !configured.config(name).equals(plain.config(name)))
                        .map(name -> new Directive(
                                        name, List.of(configured.config(name).orElseThrow()))
                                .toLine())
                        .toList();
                Environment environment = Environment.of(configured, changed);
                SharedRedisConfig.set(lines);
                return () -> environment;
            }
        }
    }

    /** The directives to apply. One line on standard error names the others. */
    private List<Directive> choose(RedisConfFile file, RedisServer server) {
        Predicate<Directive> known = each ->
                UNLISTED.contains(each.name()) || server.config(each.name()).isPresent();
        if (file.directives().stream().noneMatch(known)) {
            throw new BadInput(
                    Text.quote(file.path().toString()) + " has no setting that Redis knows. Name a redis.conf.");
        }
        List<String> reasons = new ArrayList<>();
        Predicate<Directive> include = each -> each.name().equals("include");
        name(file, known.and(include.negate()).and(each -> !each.isApplied()), "the rig keeps its own", reasons);
        name(file, include, "add the lines of the other file to this one", reasons);
        name(file, known.negate(), "unknown to the Redis here", reasons);
        if (!reasons.isEmpty()) {
            command.commandLine()
                    .getErr()
                    .println(Escapes.line("Ignored in " + file.path() + ": " + String.join("; ", reasons) + "."));
        }
        List<Directive> applied = file.directives().stream()
                .filter(known.and(Directive::isApplied))
                .collect(Collectors.toCollection(ArrayList::new));
        if (applied.stream().noneMatch(each -> each.name().equals("save"))) {
            applied.addAll(DEFAULT_SAVES);
        }
        return applied;
    }

    private static void name(RedisConfFile file, Predicate<Directive> which, String reason, List<String> reasons) {
        List<String> names = file.directives().stream()
                .filter(which)
                .map(Directive::name)
                .distinct()
                .toList();
        if (!names.isEmpty()) {
            reasons.add(String.join(", ", names) + " (" + reason + ")");
        }
    }

    private static RedisServer start(RedisConfFile file, List<String> lines) {
        try {
            return RedisServer.start(lines.toArray(String[]::new));
        } catch (IllegalStateException refused) {
            // The log ends with the refused line, if there is one, and the reason.
            List<String> log = String.valueOf(refused.getMessage()).lines().toList();
            throw new BadInput("Redis refuses " + Text.quote(file.path().toString()) + ": "
                    + String.join(" ", log.subList(Math.max(0, log.size() - 2), log.size()))
                            .replace(">>> ", ""));
        }
    }
}
