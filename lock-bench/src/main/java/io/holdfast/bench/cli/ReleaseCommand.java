package io.holdfast.bench.cli;

import io.holdfast.LockUnavailableException;
import io.holdfast.bench.operator.locks.Release;
import io.holdfast.bench.report.Plain;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description = {
            "Frees a stuck lock in your Redis, only if this token still holds it.",
            "The holder is not asked, and may still be running."
        },
        footer = RedisOptions.ENVIRONMENT_HELP,
        exitCodeListHeading = OperatorExit.HEADING,
        exitCodeList = {
            Exit.OK + ":Released.",
            Exit.FAILED + ":The token does not hold the lock. Nothing was changed.",
            OperatorExit.BAD_INPUT_HELP,
            OperatorExit.NO_ANSWER_HELP
        })
final class ReleaseCommand extends OperatorCommand {
    @Parameters(
            paramLabel = "NAME",
            description = "The name or path as \"holdfast locks\" shows it, without the prefix.")
    private String name = "";

    @Option(names = "--token", required = true, paramLabel = "N", description = "The holder's token.")
    private String token = "";

    @Override
    public Integer call() throws IOException {
        Release release;
        try {
            release = Release.of(redis.target(), RedisOptions.intact("the name", name), parsedToken());
        } catch (LockUnavailableException failure) {
            command.commandLine()
                    .getErr()
                    .println(Plain.line("holdfast: " + failure.getMessage()
                            + (failure.reason().isTransient()
                                    ? " It may or may not have been released; running this again is safe."
                                    : "")));
            return OperatorExit.NO_ANSWER;
        }
        print(release::toJson, out -> release.lines().forEach(out::println));
        return Exit.of(release.isReleased());
    }

    private long parsedToken() {
        if (!token.strip().matches("0*[1-9]\\d{0,15}")) {
            throw new BadInput(
                    "--token takes all the digits of a token, as \"holdfast locks\" shows them. A holder that is"
                            + " not a Holdfast client has none, and cannot be released here.");
        }
        return Long.parseLong(token.strip());
    }
}
