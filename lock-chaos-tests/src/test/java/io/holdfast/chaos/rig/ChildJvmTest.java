package io.holdfast.chaos.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
    @Test
    void aChildsErrorsLeaveOutTheOptionsThatItInherits() throws IOException {
        ProcessBuilder parent = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Parent.class.getName())
                .redirectError(Redirect.DISCARD);
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            parent.environment().put(variable, "-Djavax.net.ssl.trustStorePassword=sesame");
        }

        assertThat(parent.start().getInputStream()).asString(UTF_8).isEqualTo("its own words");
    }

    static final class Parent {
        public static void main(String[] arguments) throws IOException {
            try (ChildJvm child = ChildJvm.start(Child.class, List.of(), List.of(), line -> {})) {
                child.exit().join();
                System.out.print(child.errorTail());
            }
        }
    }

    static final class Child {
        public static void main(String[] arguments) {
            System.err.println("its own words");
        }
    }
}
