package io.holdfast.chaos.soak;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.candidates.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one client process does in one round.
 *
 * @param actor unique in the round, so a process that replaces a killed one has a new name
 * @param folder where the round's histories go
 */
record Assignment(
        String actor,
        Backend backend,
        List<LockKind> kinds,
        Settings settings,
        int resourcePort,
        String folder,
        long seed) {
    static final Duration MAX_LEASE = Duration.ofSeconds(2);
    static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(1);

    private static final ObjectMapper JSON = new ObjectMapper();

    static Assignment parse(String json) throws IOException {
        return JSON.readValue(json, Assignment.class);
    }

    String toJson() throws IOException {
        return JSON.writeValueAsString(this);
    }

    Path history() {
        return Path.of(folder, actor + ".jsonl");
    }
}
