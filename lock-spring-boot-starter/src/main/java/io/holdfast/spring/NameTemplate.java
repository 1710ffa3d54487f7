package io.holdfast.spring;

import io.holdfast.LockPath;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;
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
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;

/** Finds what a call locks from its arguments. The template is parsed once, so no argument can become an expression. */
final class NameTemplate {
    private static final Pattern VARIABLE = Pattern.compile("#(\\w+)");

    /**
     * SpEL itself converts a value to text in {@code 'stock:' + #skus}. This converter applies the rules of
     * {@link NameValues} there too.
     */
    private static final StandardTypeConverter STRICT_TEXT = new StandardTypeConverter() {
        @Override
        public boolean canConvert(@Nullable TypeDescriptor from, TypeDescriptor to) {
            return to.getType() == String.class || super.canConvert(from, to);
        }

        @Override
        public @Nullable Object convertValue(@Nullable Object value, @Nullable TypeDescriptor from, TypeDescriptor to) {
            return value != null && to.getType() == String.class
                    ? NameValues.textOf(value, "an operand")
                    : super.convertValue(value, from, to);
        }
    };

    private final List<Expression> parts;
    private final Map<String, Integer> positions = new LinkedHashMap<>();
    private final boolean namesKnown;
    private final Locked.Mode mode;
    private final BeanFactory beans;
    /** Holds SpEL's reflection caches, which would otherwise be built anew for each call. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** Throws for every mistake that shows without a call. */
    NameTemplate(String template, Locked.Mode mode, Method method, BeanFactory beans) {
        if (template.isBlank()) {
            throw new IllegalArgumentException("its name is empty.");
        }
        this.mode = mode;
        this.beans = beans;
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
        namesKnown = names != null;
        for (int i = 0; i < method.getParameterCount(); i++) {
            positions.putIfAbsent("p" + i, i);
            positions.putIfAbsent("a" + i, i);
            // Kotlin gives no name to the continuation of a suspend function.
            if (names != null && i < names.length) {
                positions.put(names[i], i);
            }
        }
        Expression whole = new SpelExpressionParser().parseExpression(template, ParserContext.TEMPLATE_EXPRESSION);
        parts = whole instanceof CompositeStringExpression several ? List.of(several.getExpressions()) : List.of(whole);
        int collections = 0;
        for (Expression part : parts) {
            if (part instanceof SpelExpression expression) {
                check(expression.getAST(), false, false);
                collections += checkType(expression, method) ? 1 : 0;
                checkCollections(collections);
            } else {
                checkLiteral(part.getExpressionString());
            }
        }
    }

    /** The name, if it is the same for every call. */
    @Nullable
    String constant() {
        return parts.size() == 1 && !(parts.get(0) instanceof SpelExpression)
                ? parts.get(0).getExpressionString()
                : null;
    }

    LockTarget targetFor(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        shared.applyDelegatesTo(context);
        context.setTypeConverter(STRICT_TEXT);
        positions.forEach((variable, position) -> context.setVariable(variable, arguments[position]));
        List<String> names = List.of("");
        int collections = 0;
        for (Expression part : parts) {
            Object value = valueOf(part, context);
            if (value instanceof LockPath path && parts.size() == 1) {
                return new LockTarget(Set.of(path));
            }
            boolean many = NameValues.isMany(value.getClass());
            collections += many ? 1 : 0;
            checkCollections(collections);
            List<String> texts = many ? textsOf(part, value) : List.of(NameValues.textOf(value, show(part)));
            names = names.stream()
                    .flatMap(start -> texts.stream().map(text -> start + text))
                    .toList();
        }
        return new LockTarget(names.stream().map(LockPath::of).collect(Collectors.toSet()));
    }

    private static Object valueOf(Expression part, StandardEvaluationContext context) {
        try {
            return NameValues.present(part.getValue(context), show(part));
        } catch (EvaluationException failure) {
            throw new IllegalArgumentException(show(part) + " failed: " + failure.getMessage(), failure);
        }
    }

    private static List<String> textsOf(Expression part, Object many) {
        Collection<?> elements = NameValues.elementsOf(many);
        if (elements.isEmpty()) {
            throw new IllegalArgumentException(
                    show(part) + " has no elements, so there is nothing to lock. Skip the call when it is empty.");
        }
        return elements.stream()
                .map(element -> NameValues.textOf(element, elementOf(part)))
                .toList();
    }

    private void checkCollections(int collections) {
        if (collections > 1) {
            throw new IllegalArgumentException("its name has two collections, which could be paired in several ways. "
                    + "Pass one collection of whole names.");
        }
        if (collections == 1 && mode == Locked.Mode.READ) {
            throw new IllegalArgumentException("its name has a collection, and several names cannot be locked for "
                    + "reading. Use the default mode.");
        }
    }

    /** Returns whether the part is a collection. */
    private boolean checkType(SpelExpression part, Method method) {
        ResolvableType type = NameValues.present(typeOf(part.getAST(), method));
        if (NameValues.isMany(type.toClass())) {
            ResolvableType element = type.isArray()
                    ? type.getComponentType()
                    : type.asCollection().getGeneric();
            NameValues.checkType(element, elementOf(part));
            return true;
        }
        if (type.toClass() != LockPath.class || parts.size() > 1) {
            NameValues.checkType(type, show(part));
        }
        checkOperands(part.getAST(), method);
        return false;
    }

    private void checkOperands(SpelNode node, Method method) {
        for (int i = 0; node instanceof OpPlus && i < node.getChildCount(); i++) {
            SpelNode operand = node.getChild(i);
            NameValues.checkType(typeOf(operand, method), operand.toStringAST());
            checkOperands(operand, method);
        }
    }

    private ResolvableType typeOf(SpelNode node, Method method) {
        return ExpressionTypes.of(
                node, name -> ResolvableType.forMethodParameter(method, Objects.requireNonNull(positions.get(name))));
    }

    private static String elementOf(Expression part) {
        return "an element of " + show(part);
    }

    private static String show(Expression part) {
        return "#{" + part.getExpressionString() + "}";
    }

    /** Refuses a variable outside braces, since {@code order:#id} would be one lock for all orders. */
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
