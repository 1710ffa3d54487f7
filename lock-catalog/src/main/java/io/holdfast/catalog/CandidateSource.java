package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * For the rig: what another JVM needs to find the same candidate.
 *
 * @param jar the absolute path of its {@link AddedJar}; null if it is on the class path
 */
public record CandidateSource(String id, @Nullable String jar) {
    /**
     * Each jar is loaded once. Classes from a new class loader would have to be compiled again, which would undo the
     * warm-up.
     */
    private static final Map<String, List<Candidate>> LOADED = new HashMap<>();

    public static CandidateSource of(Candidate candidate) {
        return new CandidateSource(
                candidate.id(),
                candidate instanceof AddedCandidate added ? added.jar().toString() : null);
    }

    /** The reverse of {@link #toArguments}. */
    public static CandidateSource ofArguments(List<String> arguments) {
        return new CandidateSource(arguments.get(0), arguments.size() > 1 ? arguments.get(1) : null);
    }

    public List<String> toArguments() {
        return jar == null ? List.of(id) : List.of(id, jar);
    }

    public Candidate find() throws InterruptedException {
        if (jar == null) {
            return Candidates.byId(id);
        }
        return loaded(jar).stream()
                .filter(candidate -> candidate.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The added jar no longer has the candidate " + id + "."));
    }

    private static synchronized List<Candidate> loaded(String jar) throws InterruptedException {
        List<Candidate> candidates = LOADED.get(jar);
        if (candidates == null) {
            try {
                candidates = AddedJar.load(Path.of(jar));
            } catch (IllegalArgumentException e) {
                throw new IllegalStateException("The added jar could not be loaded again: " + e.getMessage(), e);
            }
            LOADED.put(jar, candidates);
        }
        return candidates;
    }
}
