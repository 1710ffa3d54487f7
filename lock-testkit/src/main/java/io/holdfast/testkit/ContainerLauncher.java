package io.holdfast.testkit;

import com.github.dockerjava.api.DockerClient;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.StartupCheckStrategy;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.utility.DockerImageName;

/**
 * Runs a server in a container. It shares the host's network and sees its workspace under the same path, so it takes
 * the same configuration as a child process.
 */
record ContainerLauncher(String image) implements Launcher {
    static boolean dockerAnswers() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    @SuppressWarnings("deprecation") // A bind mount is wanted: files must outlast the container, as after a crash.
    public Running launch(Workspace workspace, List<String> arguments) throws IOException {
        Path directory = workspace.directory();
        String owner = Files.getAttribute(directory, "unix:uid") + ":" + Files.getAttribute(directory, "unix:gid");
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(image));
        container
                .withNetworkMode("host")
                .withFileSystemBind(directory.toString(), directory.toString(), BindMode.READ_WRITE)
                .withWorkingDirectory(directory.toString())
                .withCreateContainerCmdModifier(create -> create.withUser(owner).withEntrypoint("redis-server"))
                .withCommand(arguments.toArray(String[]::new))
                .withStartupCheckStrategy(new LeftToTheCaller())
                .waitingFor(new NoWait())
                .start();
        return new Contained(container);
    }

    /** RedisServer tells a started server from a failed one, and needs the failed one's log. */
    private static final class LeftToTheCaller extends StartupCheckStrategy {
        @Override
        public StartupStatus checkStartupState(DockerClient docker, String containerId) {
            return StartupStatus.SUCCESSFUL;
        }
    }

    private static final class NoWait extends AbstractWaitStrategy {
        @Override
        protected void waitUntilReady() {}
    }

    private record Contained(GenericContainer<?> container) implements Running {
        @Override
        public boolean isAlive() {
            return container.isRunning();
        }

        @Override
        public void signal(String name) {
            container
                    .getDockerClient()
                    .killContainerCmd(container.getContainerId())
                    .withSignal(name)
                    .exec();
        }

        @Override
        public void kill() {
            container.stop();
        }

        @Override
        public String log() {
            return container.getLogs();
        }
    }
}
