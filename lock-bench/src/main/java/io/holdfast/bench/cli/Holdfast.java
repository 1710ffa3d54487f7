package io.holdfast.bench.cli;

import io.holdfast.cli.DoctorCommand;
import io.holdfast.cli.Exit;
import io.holdfast.cli.LocksCommand;
import io.holdfast.cli.ReleaseCommand;
import io.holdfast.cli.RootCommand;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code holdfast.jar}. */
@Command(
        name = "holdfast",
        description = "Looks after the locks in your Redis (locks, release, doctor), and compares distributed locks on"
                + " servers that it starts itself.",
        mixinStandardHelpOptions = true,
        versionProvider = RootCommand.Version.class,
        subcommands = {
            LocksCommand.class,
            ReleaseCommand.class,
            DoctorCommand.class,
            DemoCommand.class,
            CompareCommand.class,
            BenchCommand.class,
            WaitersCommand.class,
            ChaosCommand.class,
            SoakCommand.class,
            ReportCommand.class,
            DiffCommand.class,
            JmhCommand.class,
            CommandLine.HelpCommand.class
        },
        exitCodeListHeading = "%nExit codes (locks, release and doctor list their own):%n",
        exitCodeList = {
            Exit.OK + ":Done. A rival that breaks under a fault is a result, not a failure.",
            Exit.FAILED
                    + ":A benchmark cell failed, a Holdfast backend broke a promise, a lock got no verdict, --fail-on was met, or the rig failed.",
            Exit.BAD_INPUT + ":Bad arguments or output folder. Nothing was measured or replaced."
        })
public final class Holdfast extends RootCommand {
    private Holdfast(Map<String, String> environment) {
        super(environment);
    }

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return commandLine(System.getenv());
    }

    static CommandLine commandLine(Map<String, String> environment) {
        return new Holdfast(environment).toCommandLine();
    }

    /** JMH reads its own options, those for help included. */
    @Override
    protected void configure(CommandLine command) {
        if (command.getCommand() instanceof JmhCommand) {
            command.setUnmatchedOptionsArePositionalParams(true);
        } else {
            super.configure(command);
        }
    }
}
