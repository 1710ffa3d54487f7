package io.holdfast.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One server's temporary directory, and the shell ({@code janitor.sh}) that kills the server and removes the directory
 * when its pipe from this JVM closes. The kernel closes that pipe even after a kill -9, which no shutdown hook sees.
 */
public final class Workspace implements AutoCloseable {
    private static final String JANITOR = ShellScripts.read("janitor.sh");

    private final Path directory;
    private final Process janitor;
    private volatile @Nullable Process guarded;
    private boolean closed;

    public Workspace() throws IOException {
        directory = Files.createTempDirectory("holdfast-server-").toAbsolutePath();
        try {
            janitor = new ProcessBuilder("/bin/sh", "-c", JANITOR, "holdfast-janitor", directory.toString())
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            Files.delete(directory);
            throw new IOException("The testkit needs /bin/sh. On Windows, run it under WSL.", e);
        }
    }

    public Path directory() {
        return directory;
    }

    /** Makes this the process that {@link #signal} reaches and that does not outlive the JVM. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for the action.
    public void guard(Process server) {
        guarded = server;
        tell("guard " + server.pid());
        // Its process id may be given to another process once it has ended.
        server.onExit().thenRun(() -> tell("forget " + server.pid()));
    }

    /** Chooses the signal that ends the guarded process when this JVM is gone. It is KILL otherwise. */
    public void stopWith(String signal) {
        tell("stop-with " + signal);
    }

    /** Sends the guarded process a signal, named without its SIG. */
    public void signal(String name) {
        tell("signal " + name);
    }

    @Override
    public synchronized void close() {
        Process server = guarded;
        // The notice of its exit comes on another thread, and may be too late to stop the janitor's kill.
        if (server != null && !server.isAlive() && janitor.isAlive()) {
            tell("forget " + server.pid());
        }
        closed = true;
        Sockets.close(janitor.getOutputStream());
        Poll.until(directory + " to be removed.", () -> !janitor.isAlive());
    }

    private synchronized void tell(String order) {
        if (closed) {
            return;
        }
        try {
            janitor.getOutputStream().write((order + "\n").getBytes(UTF_8));
            janitor.getOutputStream().flush();
            if (janitor.getInputStream().read() < 0) {
                throw new IOException("It has ended.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException("The shell that guards " + directory + " did not answer.", e);
        }
    }
}
