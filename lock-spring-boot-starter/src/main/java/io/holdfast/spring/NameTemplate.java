package io.holdfast.spring;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.ParserContext;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;

/** Makes a lock's name from a call's arguments. The template is parsed once, so no argument can become an expression. */
final class NameTemplate {
    private static final Pattern VARIABLE = Pattern.compile("#(\\w+)");

    private final List<Expression> parts;
    private final Map<String, Integer> positions = new LinkedHashMap<>();
    private final boolean namesKnown;
    private final BeanFactory beans;
    /** Holds SpEL's reflection caches, which would otherwise be built anew for each call. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** Throws for every mistake that shows without a call. */
    NameTemplate(String template, Method method, BeanFactory beans) {
        if (template.isBlank()) {
            throw new IllegalArgumentException("its name is empty.");
        }
        this.beans = beans;
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
        namesKnown = names != null;
        for (int i = 0; i < method.getParameterCount(); i++) {
            positions.putIfAbsent("p" + i, i);
            positions.putIfAbsent("a" + i, i);
            if (names != null) {
                positions.put(names[i], i);
            }
        }
        Expression whole = new SpelExpressionParser().parseExpression(template, ParserContext.TEMPLATE_EXPRESSION);
        parts = whole instanceof CompositeStringExpression several ? List.of(several.getExpressions()) : List.of(whole);
        for (Expression part : parts) {
            if (part instanceof SpelExpression expression) {
                check(expression.getAST(), false, false);
            } else {
                checkLiteral(part.getExpressionString());
            }
        }
    }

    String nameFor(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        shared.applyDelegatesTo(context);
        positions.forEach((variable, position) -> context.setVariable(variable, arguments[position]));
        StringBuilder name = new StringBuilder();
        for (Expression part : parts) {
            name.append(textOf(part, context));
        }
        return name.toString();
    }

    private static String textOf(Expression part, StandardEvaluationContext context) {
        Object value;
        try {
            value = part.getValue(context);
        } catch (EvaluationException failure) {
            throw new IllegalArgumentException(show(part) + " failed: " + failure.getMessage(), failure);
        }
        if (value == null) {
            throw new IllegalArgumentException(show(part) + " is null, so the lock has no name.");
        }
        if (ClassUtils.getMethod(value.getClass(), "toString", new Class<?>[0]).getDeclaringClass() == Object.class) {
            throw new IllegalArgumentException(
                    show(part) + " is a " + value.getClass().getSimpleName()
                            + ", which has no toString() of its own, so equal values would get different locks. "
                            + "Name one of its properties.");
        }
        return value.toString();
    }

    private static String show(Expression part) {
        return "#{" + part.getExpressionString() + "}";
    }

    /** {@code order:#id} would be one lock for all orders. */
    private void checkLiteral(String text) {
        Matcher variable = VARIABLE.matcher(text);
        while (variable.find()) {
            if (positions.containsKey(variable.group(1)) || !namesKnown) {
                throw new IllegalArgumentException(
                        variable.group() + " in its name is plain text. Write #{" + variable.group() + "}.");
            }
        }
    }

    private void check(SpelNode node, boolean hasReceiver, boolean inElement) {
        String text = node.toStringAST();
        if (node instanceof VariableReference && !(inElement && text.equals("#this"))) {
            checkParameter(text);
        }
        boolean member = node instanceof PropertyOrFieldReference || node instanceof MethodReference;
        if (node instanceof FunctionReference || (member && !hasReceiver && !inElement)) {
            throw new IllegalArgumentException(
                    "nothing is called " + text + " in its name. A parameter is written with a #, as in #{#id}.");
        }
        if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
            throw new IllegalArgumentException("its name refers to " + text + ", and there is no such bean.");
        }
        for (int i = 0; i < node.getChildCount(); i++) {
            check(
                    node.getChild(i),
                    node instanceof Indexer || (node instanceof CompoundExpression && i > 0),
                    inElement || node instanceof Selection || node instanceof Projection);
        }
    }

    private void checkParameter(String variable) {
        if (positions.containsKey(variable.substring(1))) {
            return;
        }
        throw new IllegalArgumentException(
                namesKnown
                        ? "its name refers to " + variable + ", which is none of its parameters."
                        : "its name refers to " + variable + ", but the class was compiled without parameter names. "
                                + "Compile with -parameters, or write #p0 for the first parameter.");
    }
}
