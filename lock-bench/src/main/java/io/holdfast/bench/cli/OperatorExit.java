package io.holdfast.bench.cli;

/** The exit codes that the operator's commands have beyond those of {@link Exit}. */
final class OperatorExit {
    static final int NO_ANSWER = 3;
    static final int INCOMPLETE = 4;

    static final String HEADING = "%nExit codes:%n";
    static final String BAD_INPUT_HELP = Exit.BAD_INPUT + ":Bad arguments, or servers of another topology.";
    static final String NO_ANSWER_HELP = NO_ANSWER + ":Redis could not be reached, or refused.";

    private OperatorExit() {}
}
