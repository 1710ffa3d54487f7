package io.holdfast.compat;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiMethod;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A program that was written for the release still compiles and links. */
class PublicApiTest {
    private static final String INTERNAL_PACKAGES = "io.holdfast.internal;io.holdfast.*.internal";

    /** Users inherit the suite's tests and never call them, so tests may come and go. */
    private static final String CONFORMANCE_TESTS =
            qualified("@io.holdfast.testkit.conformance.", "Promise", "EachKind", "Slow", "Slowest");

    /** The release tells users not to implement these interfaces, so they may gain methods. */
    private static final Set<String> NOT_FOR_IMPLEMENTING = Set.of(
            "io.holdfast.LockClient",
            "io.holdfast.DistributedLock",
            "io.holdfast.DistributedReadWriteLock",
            "io.holdfast.LockHandle");

    private static final String SETTINGS_CONSTRUCTOR = "io.holdfast.candidates.Settings#Settings("
            + "io.holdfast.testkit.Layout,java.util.List,java.lang.String,io.holdfast.candidates.Settings$Login,"
            + "java.lang.String,java.lang.Long,boolean,java.lang.Integer,java.lang.Long,java.lang.Long)";

    /** They named lock-core's Topology, which the candidate API no longer brings. No page of the release has them. */
    private static final String SETTINGS_AS_TOPOLOGY =
            qualified("io.holdfast.candidates.Settings#", "of(io.holdfast.Topology)", "topology()");

    /** They could name only Redis and ZooKeeper, and gave way to Store. No page of the release has them either. */
    private static final String FIXED_STORES = qualified(
            "io.holdfast.candidates.", "Candidate#store()", "Candidate$Store", "Settings#ofZooKeeper(java.util.List)");

    static Stream<String> publishedModules() throws IOException {
        String bom = Files.readString(Build.RELEASE.root().resolve("holdfast-bom/pom.xml"));
        return Pattern.compile("lock-[a-z-]+").matcher(bom).results().map(MatchResult::group);
    }

    @ParameterizedTest
    @MethodSource("publishedModules")
    void publishedModuleStaysCompatible(String module) throws IOException {
        Options options = Options.newDefault();
        options.addExcludeFromArgument(Optional.of(INTERNAL_PACKAGES + ";" + CONFORMANCE_TESTS), false);

        assertCompatible(module, options);
    }

    /** In the release, that module also had classes that served only the rig. */
    @Test
    void typesForAddingALockToTheRigStayCompatible() throws IOException {
        Options options = Options.newDefault();
        options.addIncludeFromArgument(
                Optional.of(qualified(
                        "io.holdfast.candidates.",
                        "Candidate",
                        "CandidateClient",
                        "CandidateLock",
                        "Feature",
                        "Hold",
                        "Settings",
                        "UnavailableException")),
                false);

        // The rig makes the settings, and an added lock only reads them, so the record may gain components.
        options.addExcludeFromArgument(Optional.of(SETTINGS_CONSTRUCTOR), false);
        options.addExcludeFromArgument(Optional.of(SETTINGS_AS_TOPOLOGY + ";" + FIXED_STORES), false);

        assertCompatible("lock-candidates", options);
    }

    private static void assertCompatible(String module, Options options) throws IOException {
        options.setOldArchives(List.of(archive(Build.RELEASE, module)));
        options.setNewArchives(List.of(archive(Build.TODAY, module)));
        options.setOutputOnlyModifications(true);
        JarArchiveComparatorOptions comparison = JarArchiveComparatorOptions.of(options);
        comparison.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        comparison.setOldClassPath(Build.RELEASE.classPath(module));
        comparison.setNewClassPath(Build.TODAY.classPath(module));

        List<JApiClass> compared =
                new JarArchiveComparator(comparison).compare(options.getOldArchives(), options.getNewArchives());
        compared.forEach(type -> type.getMethods().removeIf(method -> isHarmlessAddition(type, method)));
        List<JApiClass> broken = compared.stream()
                .filter(type -> !type.isBinaryCompatible() || !type.isSourceCompatible())
                .collect(Collectors.toList());

        assertThat(compared).as("the public types of %s", module).isNotEmpty();
        assertThat(broken)
                .withFailMessage(() -> "Incompatible changes are marked with ! or *.\n"
                        + new StdoutOutputGenerator(options, broken).generate())
                .isEmpty();
    }

    /** japicmp takes an annotation's element for an abstract method, even if it has a default. */
    private static boolean isHarmlessAddition(JApiClass type, JApiMethod method) {
        return method.getChangeStatus() == JApiChangeStatus.NEW
                && (NOT_FOR_IMPLEMENTING.contains(type.getFullyQualifiedName())
                        || method.getNewMethod().orElseThrow().getMethodInfo().getAttribute("AnnotationDefault")
                                != null);
    }

    private static JApiCmpArchive archive(Build build, String module) throws IOException {
        return new JApiCmpArchive(build.jar(module).toFile(), build.name());
    }

    private static String qualified(String prefix, String... names) {
        return Stream.of(names).map(name -> prefix + name).collect(Collectors.joining(";"));
    }
}
