package io.holdfast.manual;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * What Java sources can say to a user, with an ellipsis for each variable part. Messages reach their exceptions through
 * helpers and constants, so any text of three words counts, wherever it stands. A shorter one counts only inside an
 * exception or a warning.
 */
final class Messages extends TreeScanner<Void, Boolean> {
    static final int SENTENCE = 3;

    private static final String GAP = "…";
    private static final Pattern WORD = Pattern.compile("(?<!\\S)\\S*[A-Za-z]\\S*");
    private static final Pattern WARNS = Pattern.compile(".*\\.(warn|error)", Pattern.DOTALL);

    /** Calls whose text is searched for, or logged below a warning. */
    private static final Pattern SILENT =
            Pattern.compile(".*\\.(compile|contains|startsWith|equals|trace|debug|info)", Pattern.DOTALL);

    private final Set<String> texts = new TreeSet<>();
    private final Set<String> exceptions = new TreeSet<>();

    private Messages() {}

    static Messages in(List<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            Messages messages = new Messages();
            messages.scan(task.parse(), false);
            return messages;
        }
    }

    static long words(String text) {
        return WORD.matcher(text).results().count();
    }

    Set<String> texts() {
        return texts;
    }

    /** The simple names of the exceptions that are made. */
    Set<String> exceptions() {
        return exceptions;
    }

    @Override
    public Void visitNewClass(NewClassTree call, Boolean emitted) {
        String type = call.getIdentifier().toString();
        if (type.endsWith("Exception")) {
            exceptions.add(type);
        }
        return type.equals("AssertionError") ? null : super.visitNewClass(call, type.endsWith("Exception"));
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Boolean emitted) {
        String method = call.getMethodSelect().toString();
        scan(call.getMethodSelect(), false);
        return SILENT.matcher(method).matches()
                ? null
                : scan(call.getArguments(), WARNS.matcher(method).matches());
    }

    @Override
    public Void visitMethod(MethodTree method, Boolean emitted) {
        return method.getName().contentEquals("toString") ? null : super.visitMethod(method, emitted);
    }

    @Override
    public Void visitAnnotation(AnnotationTree annotation, Boolean emitted) {
        return null;
    }

    @Override
    public Void visitBinary(BinaryTree operation, Boolean emitted) {
        return operation.getKind() == Tree.Kind.PLUS ? note(operation, emitted) : super.visitBinary(operation, false);
    }

    @Override
    public Void visitLiteral(LiteralTree literal, Boolean emitted) {
        return literal.getValue() instanceof String ? note(literal, emitted) : null;
    }

    private Void note(ExpressionTree expression, boolean emitted) {
        String text = textOf(expression).replace("{}", GAP).replaceAll(GAP + "+", GAP);
        if (words(text) >= (emitted ? 1 : SENTENCE)) {
            texts.add(text);
        }
        return null;
    }

    private String textOf(ExpressionTree expression) {
        if (expression instanceof LiteralTree literal && literal.getValue() instanceof String text) {
            return text;
        }
        if (expression instanceof BinaryTree sum && sum.getKind() == Tree.Kind.PLUS) {
            return textOf(sum.getLeftOperand()) + textOf(sum.getRightOperand());
        }
        scan(expression, false);
        return GAP;
    }
}
