package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a server as a child process. */
record LocalLauncher(Path program) implements Launcher {
    @Override
    public Running launch(Workspace workspace, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(arguments);
        Path log = workspace.directory().resolve("redis.log");
        Process process = new ProcessBuilder(command)
                .directory(workspace.directory().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        workspace.guard(process);
        return new Child(process, workspace, log);
    }

    private record Child(Process process, Workspace workspace, Path logFile) implements Running {
        @Override
        public boolean isAlive() {
            return process.isAlive();
        }

        @Override
        public void signal(String name) {
            workspace.signal(name);
        }

        @Override
        public void kill() {
            process.destroyForcibly();
            Poll.until("process " + process.pid() + " to end.", () -> !process.isAlive());
        }

        @Override
        public String log() {
            try {
                return new String(Files.readAllBytes(logFile), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
