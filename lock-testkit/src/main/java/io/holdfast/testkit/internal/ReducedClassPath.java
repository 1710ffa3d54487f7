package io.holdfast.testkit.internal;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Runs code as an application would that lacks some libraries. Hiding them from a child of the usual loader would not show that. */
public final class ReducedClassPath {
    private ReducedClassPath() {}

    /** Applies a new instance of the program, which is loaded anew without the jars whose file names match. */
    @SuppressWarnings("unchecked")
    public static String run(Class<? extends UnaryOperator<String>> program, String argument, String missingJars)
            throws Exception {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!new File(entry).getName().matches(missingJars)) {
                kept.add(Path.of(entry).toUri().toURL());
            }
        }
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        try (URLClassLoader reduced =
                new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            thread.setContextClassLoader(reduced);
            Object copy = reduced.loadClass(program.getName()).getConstructor().newInstance();
            return ((UnaryOperator<String>) copy).apply(argument);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }
}
