package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets an added jar run on the Jedis or Netty that it brings, and on the rig's where it brings none. */
final class ChildFirstClassLoader extends URLClassLoader {
    static final String NAME = "added-jar";

    /** The jar and the rig must agree on these. */
    private static final List<String> SHARED = List.of("java.", "javax.", "io.holdfast.", "org.slf4j.");

    static {
        registerAsParallelCapable();
    }

    ChildFirstClassLoader(Path jar) throws MalformedURLException {
        super(NAME, new URL[] {jar.toUri().toURL()}, Candidate.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (SHARED.stream().anyMatch(name::startsWith) || findResource(name.replace('.', '/') + ".class") == null) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL own = findResource(name);
        return own == null ? super.getResource(name) : own;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        Enumeration<URL> own = findResources(name);
        return own.hasMoreElements() ? own : super.getResources(name);
    }
}
