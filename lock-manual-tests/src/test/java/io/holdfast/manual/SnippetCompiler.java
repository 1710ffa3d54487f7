package io.holdfast.manual;

import io.holdfast.manual.Page.Snippet;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles each snippet in a class of its own, which inherits the {@link Surroundings}. */
final class SnippetCompiler {
    private static final String IMPORTS = Stream.of(
                    "io.holdfast.*",
                    "io.holdfast.candidates.*",
                    "io.holdfast.jdbc.*",
                    "io.holdfast.jedis.*",
                    "io.holdfast.lettuce.*",
                    "io.holdfast.memory.*",
                    "io.holdfast.micrometer.*",
                    "io.holdfast.reactor.*",
                    "io.holdfast.redisson.*",
                    "io.holdfast.shedlock.*",
                    "io.holdfast.spi.*",
                    "io.holdfast.spring.*",
                    "io.holdfast.testkit.*",
                    "io.holdfast.testkit.conformance.*",
                    "io.micrometer.core.instrument.Tags",
                    "java.io.*",
                    "java.nio.file.*",
                    "java.security.KeyStore",
                    "java.security.cert.CertificateFactory",
                    "java.time.*",
                    "java.util.*",
                    "java.util.concurrent.*",
                    "java.util.concurrent.locks.*",
                    "javax.net.ssl.*",
                    "net.javacrumbs.shedlock.core.LockProvider",
                    "org.redisson.api.RLock",
                    "org.springframework.context.annotation.Bean",
                    "org.springframework.jdbc.core.JdbcTemplate",
                    "org.springframework.scheduling.annotation.Scheduled",
                    "org.springframework.transaction.annotation.Transactional",
                    "reactor.core.publisher.*",
                    "reactor.core.scheduler.Schedulers")
            .map(name -> "import " + name + ";")
            .collect(Collectors.joining(" "));

    /** How a snippet of methods or classes starts. Any other is taken for statements. */
    private static final Pattern DECLARATION =
            Pattern.compile("\\s*(//.*\\s+)*(@|(public|private|static|(final )?class|record|interface)\\b)");

    private static final Pattern OWN_IMPORT = Pattern.compile("^import .*?;", Pattern.MULTILINE);

    private SnippetCompiler() {}

    /** Writes the classes to the folder, and returns the errors, each with its page and line. */
    static List<String> compile(List<Snippet> snippets, Path classes) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<String> options = List.of("--release", "17", "-proc:none", "-parameters", "-d", classes.toString());
        List<Source> sources = snippets.stream().map(Source::new).toList();
        ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, diagnostics, options, null, sources)
                .call();
        return diagnostics.getDiagnostics().stream()
                .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                .map(each -> each.getSource() + ":" + each.getLineNumber() + ": " + each.getMessage(Locale.ROOT))
                .toList();
    }

    static String className(Snippet snippet) {
        return "Snippet_" + snippet.page().replaceAll("\\W", "_") + "_" + snippet.line();
    }

    private static final class Source extends SimpleJavaFileObject {
        private final Snippet snippet;

        Source(Snippet snippet) {
            super(URI.create("string:///" + className(snippet) + ".java"), Kind.SOURCE);
            this.snippet = snippet;
        }

        /** The wrapping takes one line and is padded, so that the compiler's line numbers are the page's. */
        @Override
        public String getCharContent(boolean ignoreEncodingErrors) {
            String imports = OWN_IMPORT
                    .matcher(snippet.code())
                    .results()
                    .map(MatchResult::group)
                    .collect(Collectors.joining());
            String code = "\n".repeat(snippet.line())
                    + OWN_IMPORT.matcher(snippet.code()).replaceAll("");
            String members =
                    DECLARATION.matcher(code).lookingAt() ? code : "void run() throws Exception {" + code + "}";
            return "%s %s class %s extends %s {%s}"
                    .formatted(IMPORTS, imports, className(snippet), Surroundings.class.getName(), members);
        }

        @Override
        public String toString() {
            return snippet.page();
        }
    }
}
