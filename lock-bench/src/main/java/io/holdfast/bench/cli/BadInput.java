package io.holdfast.bench.cli;

/** The command cannot run as given. Thrown before anything is measured or replaced. */
final class BadInput extends RuntimeException {
    private static final long serialVersionUID = 1L;

    BadInput(String message) {
        super(message);
    }
}
