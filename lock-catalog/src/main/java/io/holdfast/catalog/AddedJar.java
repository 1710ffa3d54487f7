package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** For the rig: finds the candidates that a user's jar registers as services. */
public final class AddedJar {
    /** Stack frames carry this name, which tells the jar's code from the rig's. */
    private static final String LOADER = "added-jar";

    private static final String SERVICE = "META-INF/services/" + Candidate.class.getName();
    private static final Duration LOADING_LIMIT = Duration.ofSeconds(30);
    private static final int CAUSES_FOLLOWED = 20;

    private AddedJar() {}

    /**
     * The jar's candidates, in a class loader that shares only the JDK and the candidate API with the rig.
     *
     * @throws IllegalArgumentException if it has none that can be used; the message says why, and calls the jar "it"
     */
    public static List<Candidate> load(Path jar) throws InterruptedException {
        return load(jar, LOADING_LIMIT);
    }

    static List<Candidate> load(Path jar, Duration limit) throws InterruptedException {
        requireServiceEntry(jar);
        // JDK 17 looks for its random generators once, through the context class loader, and the jar's would find none.
        RandomGenerator.getDefault();
        FutureTask<List<Candidate>> loading = new FutureTask<>(() -> instantiate(jar.toAbsolutePath()));
        Thread thread = new Thread(loading, "load-added-jar");
        thread.setDaemon(true);
        thread.start();
        List<Candidate> found;
        try {
            found = loading.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IllegalArgumentException(explain(e), e);
        } catch (TimeoutException e) {
            thread.interrupt();
            throw new IllegalArgumentException(
                    "its candidate was not ready after " + limit.toSeconds() + " s. Leave all I/O to connect().");
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException("its " + SERVICE + " names no class.");
        }
        for (Candidate candidate : found) {
            if (!candidate.id().matches(Candidates.ID)) {
                throw new IllegalArgumentException("its id " + Text.quote(candidate.id())
                        + " must be 1 to 40 lower-case letters, digits and hyphens, with no hyphen first.");
            }
        }
        return found;
    }

    /** Whether the failure came out of the code of an added jar. */
    public static boolean threw(Throwable failure) {
        return causesOf(failure).stream()
                .flatMap(cause -> Arrays.stream(cause.getStackTrace()))
                .anyMatch(frame -> LOADER.equals(frame.getClassLoaderName()));
    }

    private static void requireServiceEntry(Path jar) {
        if (!Files.isRegularFile(jar)) {
            throw new IllegalArgumentException(
                    Files.isDirectory(jar) ? "it is a folder. Name the jar itself." : "there is no such file.");
        }
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            if (zip.getEntry("BOOT-INF/classes/") != null) {
                throw new IllegalArgumentException("it is an executable jar of Spring Boot, whose classes only Boot can"
                        + " load. Name the plain jar, with its libraries on the Class-Path of its manifest.");
            }
            if (zip.getEntry(SERVICE) == null) {
                throw new IllegalArgumentException(
                        "it has no " + SERVICE + ". Put the full name of your candidate's class in that file.");
            }
        } catch (ZipException e) {
            throw new IllegalArgumentException("it is not a jar, or is damaged.", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("it cannot be read: " + e, e);
        }
    }

    private static List<Candidate> instantiate(Path jar) throws IOException {
        ClassLoader loader = new URLClassLoader(LOADER, new URL[] {jar.toUri().toURL()}, new ApiClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        List<Candidate> found = new ArrayList<>();
        ServiceLoader.load(Candidate.class, loader).forEach(lock -> found.add(new AddedCandidate(lock, jar)));
        return List.copyOf(found);
    }

    private static String explain(ExecutionException failure) {
        List<Throwable> causes = causesOf(failure);
        for (Throwable cause : causes) {
            if (cause instanceof UnsupportedClassVersionError) {
                int java = Runtime.version().feature();
                return "it was built for a newer Java than this one, which is " + java + ". Build it with --release "
                        + java + ", or point JAVA_HOME at a newer JDK.";
            }
            if (cause instanceof ClassNotFoundException) {
                return "it " + needs(cause);
            }
        }
        Throwable root = causes.get(causes.size() - 1);
        return threw(root)
                ? "its candidate threw " + root
                : "its candidate cannot be used: " + causes.get(1).getMessage();
    }

    /** Completes a sentence about a jar that lacks a class. */
    static String needs(Throwable classNotFound) {
        return "needs the class " + classNotFound.getMessage() + ". The rig shares no library, so put that one in the"
                + " jar, or on the Class-Path of its manifest.";
    }

    private static List<Throwable> causesOf(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
                .limit(CAUSES_FOLLOWED)
                .toList();
    }
}
