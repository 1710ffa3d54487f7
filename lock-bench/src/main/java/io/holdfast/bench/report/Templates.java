package io.holdfast.bench.report;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.StringWriter;

/** The Mustache templates among this package's resources. They escape every value that is not in triple braces. */
final class Templates {
    private static final MustacheFactory FACTORY = new DefaultMustacheFactory("io/holdfast/bench/report");

    private Templates() {}

    static String fill(String template, Object values) {
        return FACTORY.compile(template + ".mustache")
                .execute(new StringWriter(), values)
                .toString();
    }
}
