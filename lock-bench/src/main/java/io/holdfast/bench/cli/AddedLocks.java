package io.holdfast.bench.cli;

import io.holdfast.bench.results.Run;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.AddedJar;
import io.holdfast.catalog.Candidates;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The locks in the jars that came with {@code --add}. */
record AddedLocks(Map<Path, List<Candidate>> byJar) {

    /** Throws {@link BadInput} for the first jar that cannot be used. */
    static AddedLocks load(List<String> typed) throws IOException, InterruptedException {
        Map<Path, List<Candidate>> byJar = new LinkedHashMap<>();
        Map<String, String> owners = new HashMap<>();
        Candidates.withVariants().forEach(builtIn -> owners.put(builtIn.id(), "a built-in lock"));
        owners.put(Candidates.control().id(), "the control");
        for (String word : typed) {
            OwnRedisOption.refuseStrayUri(word);
            Path jar = TypedPaths.of(Escapes.requireDecoded(AddOption.NAME, word));
            if (isAmong(jar, byJar.keySet())) {
                continue;
            }
            String name = Text.quote(String.valueOf(jar.getFileName()));
            List<Candidate> found;
            try {
                found = AddedJar.load(jar);
            } catch (IllegalArgumentException refusal) {
                throw new BadInput("Cannot add \"" + word + "\": " + refusal.getMessage());
            }
            for (Candidate candidate : found) {
                String owner = owners.putIfAbsent(candidate.id(), "a lock in " + name);
                if (owner != null) {
                    throw new BadInput("Cannot add \"" + word + "\": its id " + Text.quote(candidate.id())
                            + " is taken by " + owner + ". Return another from id().");
                }
            }
            byJar.put(jar, found);
        }
        return new AddedLocks(byJar);
    }

    private static boolean isAmong(Path jar, Iterable<Path> earlier) throws IOException {
        for (Path other : earlier) {
            if (Files.exists(jar) && Files.isSameFile(jar, other)) {
                return true;
            }
        }
        return false;
    }

    List<Candidate> all() {
        return byJar.values().stream().flatMap(List::stream).toList();
    }

    List<Candidate> after(List<Candidate> others) {
        return Stream.concat(others.stream(), all().stream()).toList();
    }

    /** Adds to the chosen locks all those of each jar from which none was chosen. */
    List<Candidate> complete(List<Candidate> chosen) {
        List<Candidate> all = new ArrayList<>(chosen);
        byJar.values().stream()
                .filter(locks -> locks.stream().noneMatch(chosen::contains))
                .forEach(all::addAll);
        return all;
    }

    Run noteIn(Run run) {
        Map<String, String> jars = new LinkedHashMap<>();
        byJar.forEach((jar, locks) -> locks.forEach(lock -> jars.put(lock.id(), TypedPaths.published(jar))));
        return run.withAdded(jars);
    }

    ResumeConditions noteIn(ResumeConditions conditions) throws IOException {
        ResumeConditions all = conditions;
        for (Map.Entry<Path, List<Candidate>> jar : byJar.entrySet()) {
            String build = ResumeConditions.digestOfCode(List.of(jar.getKey()));
            for (Candidate lock : jar.getValue()) {
                all = all.with("the build of " + lock.id(), build);
            }
        }
        return all;
    }
}
