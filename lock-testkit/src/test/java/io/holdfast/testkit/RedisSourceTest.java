package io.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIllegalStateException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs here only print a version, which is all that the choice looks at. */
@Isolated("A script cannot be run while a process forked by another test still has it open for writing")
class RedisSourceTest {
    @TempDir
    Path home;

    private final Map<String, String> environment = new HashMap<>();
    private boolean docker;

    @BeforeEach
    void emptyPath() {
        environment.put("HOME", home.toString());
        environment.put("PATH", home.resolve("bin").toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s/my redis/redis-server",
                " %s/my redis/redis-server\n",
                "%s/my redis",
                "~/my redis",
                "my redis/redis-server"
            })
    void theVariableComesFirst(String setting) throws IOException {
        server("bin/redis-server", "7.0.15");
        Path named = server("my redis/redis-server", "8.2.1");
        environment.put(RedisSource.VARIABLE, setting.formatted(home));

        assertThat(choose()).isEqualTo(new LocalLauncher(named));
    }

    @Test
    void thenThePathWithRedisBeforeValkey() throws IOException {
        docker = true;
        Path valkey = server("bin/valkey-server", "8.1.0");
        assertThat(choose()).isEqualTo(new LocalLauncher(valkey));

        Path redis = server("bin/redis-server", "6.2.0");
        assertThat(choose()).isEqualTo(new LocalLauncher(redis));

        environment.put(RedisSource.VARIABLE, "valkey-server");
        assertThat(choose()).isEqualTo(new LocalLauncher(valkey));
    }

    @Test
    void thenDockerAndThenTheDownload() throws IOException {
        server("bin/redis-server", "6.0.16");
        Path downloaded = server(".redis/redis-server", "7.0.15");
        docker = true;
        assertThat(choose()).isInstanceOf(ContainerLauncher.class);

        docker = false;
        assertThat(choose()).isEqualTo(new LocalLauncher(downloaded));
    }

    @Test
    void withNothingLeftOneLineSaysWhatToInstall() throws IOException {
        server("bin/redis-server", "6.0.16");

        assertThatThrownBy(this::choose)
                .hasMessageContainingAll("install redis-server", "too old (v=6.0.16", "fetch.log")
                .hasMessageNotContaining("\n");
    }

    @Test
    void theVariableCanNameAnImage() {
        environment.put(RedisSource.VARIABLE, "docker://valkey/valkey:8");
        assertThatThrownBy(this::choose).hasMessageContaining("no Docker engine answers");

        docker = true;
        assertThat(choose()).isEqualTo(new ContainerLauncher("valkey/valkey:8"));
    }

    @Test
    void aWrongVariableIsExplainedAndNotPassedOver() throws IOException {
        server("bin/redis-server", "7.0.15");
        Files.writeString(home.resolve("notes"), "");
        script("bin/redis-cli", "echo redis-cli 7.0.15");

        assertThat(refusalOf("~/absent")).contains(RedisSource.VARIABLE, "no such program at " + home);
        assertThat(refusalOf("~/notes")).contains("not executable");
        assertThat(refusalOf("redis-cli")).contains("not a Redis server", "redis-cli 7.0.15");
        assertThat(refusalOf("localhost:6379")).contains("starts its own servers");
        assertThat(refusalOf("redis://:hunter2@localhost"))
                .contains("an address")
                .doesNotContain("hunter2");
    }

    @Test
    void modulesShareTheFolderBesideTheTopPom() throws IOException {
        Path module = Files.createDirectories(home.resolve("project/module"));
        assertThat(RedisDownload.near(module, environment).folder()).isEqualTo(module.resolve(".redis"));

        Files.writeString(home.resolve("project/pom.xml"), "");
        assertThat(RedisDownload.near(module, environment).folder()).isEqualTo(home.resolve("project/.redis"));

        environment.put("HOLDFAST_HOME", home.toString());
        assertThat(RedisDownload.near(module, environment).folder()).isEqualTo(home.resolve(".redis"));
    }

    private String refusalOf(String setting) {
        environment.put(RedisSource.VARIABLE, setting);
        return catchIllegalStateException(this::choose).getMessage();
    }

    private Launcher choose() {
        return new RedisSource(environment, () -> docker, new RedisDownload(home.resolve(".redis"), environment))
                .choose();
    }

    private Path server(String name, String version) throws IOException {
        return script(name, "echo Redis server v=" + version + " sha=00000000:0");
    }

    private Path script(String name, String body) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }
}
