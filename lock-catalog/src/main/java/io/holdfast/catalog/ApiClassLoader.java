package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.testkit.Layout;
import java.net.URL;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parent of an added jar's class loader. It has the JDK and the candidate API, and none of the rig's other classes,
 * services or resources. Sharing even those that the jar lacks would mix two versions of a library, and would switch on
 * whatever a framework detects on its class path.
 */
final class ApiClassLoader extends ClassLoader {
    private static final ClassLoader RIG = Candidate.class.getClassLoader();
    private static final Pattern API_CLASS_FILE = Pattern.compile(
            ("(" + Candidate.class.getPackageName() + ".[\\w$]+|" + Layout.class.getName() + ")").replace('.', '/')
                    + "\\.class");

    static {
        registerAsParallelCapable();
    }

    ApiClassLoader() {
        super("candidate-api", getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!API_CLASS_FILE.matcher(name.replace('.', '/') + ".class").matches()) {
            throw new ClassNotFoundException(name);
        }
        return RIG.loadClass(name);
    }

    /** Frameworks such as Spring read the class files of the interfaces that a class implements. */
    @Override
    protected @Nullable URL findResource(String name) {
        return API_CLASS_FILE.matcher(name).matches() ? RIG.getResource(name) : null;
    }
}
