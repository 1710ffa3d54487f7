package io.holdfast.bench.cli;

/** The exit codes. A signal gives the usual 128 plus its number. */
final class Exit {
    static final int OK = 0;
    static final int FAILED = 1;
    static final int BAD_INPUT = 2;

    private Exit() {}

    static int of(boolean passed) {
        return passed ? OK : FAILED;
    }
}
