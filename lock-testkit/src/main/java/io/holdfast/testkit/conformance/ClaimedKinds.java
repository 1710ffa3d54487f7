package io.holdfast.testkit.conformance;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Runs the tests that are marked {@link EachKind}. */
final class ClaimedKinds implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext test) {
        return true;
    }

    @Override
    public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext test) {
        return true;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext test) {
        EachKind wanted = test.getRequiredTestMethod().getAnnotation(EachKind.class);
        return Stream.of(TestedKind.values())
                .filter(kind -> kind.isReentrant() || !wanted.reentrantOnly())
                .filter(kind -> kind.isClaimedBy(test.getRequiredTestClass()))
                .map(Invocation::new);
    }

    private record Invocation(TestedKind kind) implements TestTemplateInvocationContext, ParameterResolver {
        @Override
        public String getDisplayName(int index) {
            return kind.name();
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
            return parameter.getParameter().getType() == TestedKind.class;
        }

        @Override
        public TestedKind resolveParameter(ParameterContext parameter, ExtensionContext test) {
            return kind;
        }
    }
}
