package io.holdfast.testkit.internal.sql;

import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs a SQL server's programs in its workspace, one at a time, and follows what they print. */
record ServerPrograms(Workspace workspace) {

    Process start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(workspace.directory().toFile())
                .redirectErrorStream(true)
                .redirectOutput(logFile().toFile());
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        workspace.guard(process);
        return process;
    }

    void awaitSuccess(String name, Process program) {
        Poll.until(name + " to end.", () -> !program.isAlive());
        if (program.exitValue() != 0) {
            throw new IllegalStateException(name + " failed: " + log());
        }
    }

    void awaitReady(String name, Process server, String readyText, Port port) {
        Poll.until(() -> name + " to start: " + log(), () -> !server.isAlive() || log().contains(readyText));
        if (!server.isAlive()) {
            throw log().contains("Address already in use")
                    ? new Port.TakenException(port.number())
                    : new IllegalStateException(name + " did not start: " + log());
        }
    }

    private Path logFile() {
        return workspace.directory().resolve("server.log");
    }

    private String log() {
        try {
            return Files.readString(logFile());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
