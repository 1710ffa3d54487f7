package io.holdfast.spring;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Refuses a bean that calls a {@link Locked} method on itself. Such a call bypasses the proxy, and would take no lock.
 */
final class SelfCalls {
    /** Kotlin moves the body of an open suspend function to a static method, whose first parameter is the bean. */
    private static final String SUSPEND_BODY = "$suspendImpl";

    private final Set<Class<?>> hierarchy = new LinkedHashSet<>();
    /** By name and descriptor, which include those of the methods that they override. */
    private final Map<String, LockedMethod> bySignature = new HashMap<>();

    private SelfCalls(Class<?> beanClass, Map<Method, LockedMethod> locked) {
        addWithSupertypes(beanClass);
        for (Class<?> type : hierarchy) {
            for (Method method : type.getDeclaredMethods()) {
                LockedMethod found = locked.get(AopUtils.getMostSpecificMethod(method, beanClass));
                if (found != null && !Modifier.isPrivate(method.getModifiers())) {
                    bySignature.put(method.getName() + Type.getMethodDescriptor(method), found);
                }
            }
        }
    }

    static void refuse(Class<?> beanClass, Map<Method, LockedMethod> locked) {
        SelfCalls calls = new SelfCalls(beanClass, locked);
        for (Class<?> type : calls.hierarchy) {
            calls.scan(type, type);
            for (Class<?> nested : type.getNestMembers()) {
                if (nested.getName().startsWith(type.getName() + "$")) {
                    calls.scan(nested, type);
                }
            }
        }
    }

    private void addWithSupertypes(@Nullable Class<?> type) {
        if (type != null && type != Object.class && hierarchy.add(type)) {
            addWithSupertypes(type.getSuperclass());
            for (Class<?> each : type.getInterfaces()) {
                addWithSupertypes(each);
            }
        }
    }

    /** The code is that of one of the bean's types, or of a class inside it. A generated class has no file to read. */
    private void scan(Class<?> code, Class<?> beanType) {
        ClassVisitor visitor = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, @Nullable String generic, String @Nullable [] thrown) {
                if (name.endsWith(SUSPEND_BODY)) {
                    String function = name.substring(0, name.length() - SUSPEND_BODY.length());
                    return visitMethod(
                            0, function, "(" + descriptor.substring(descriptor.indexOf(';') + 1), null, null);
                }
                if ((access & (Opcodes.ACC_BRIDGE | Opcodes.ACC_STATIC)) != 0) {
                    return null;
                }
                boolean inBean = code == beanType;
                LockedMethod caller = inBean ? bySignature.get(name + descriptor) : null;
                return new ReceiverTracker(
                        inBean,
                        Type.getDescriptor(beanType),
                        (opcode, called) -> check(code.getName() + "." + name, caller, opcode, called),
                        parameter -> checkArgument(code.getName() + "." + name, beanType, parameter));
            }
        };
        try (InputStream file = code.getResourceAsStream("/" + Type.getInternalName(code) + ".class")) {
            if (file != null) {
                new ClassReader(file).accept(visitor, ClassReader.SKIP_DEBUG | ClassReader.EXPAND_FRAMES);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /**
     * Refuses passing {@code this} as a type, such as {@code Runnable}, in which a locked method is abstract: the
     * receiver will call that method. The bean's own type is allowed, since every inner class is given the bean as that
     * type.
     */
    private void checkArgument(String place, Class<?> beanType, Type parameter) {
        for (Class<?> type : hierarchy) {
            if (type == beanType || !Type.getType(type).equals(parameter)) {
                continue;
            }
            for (Method method : type.getMethods()) {
                LockedMethod exposed = bySignature.get(method.getName() + Type.getMethodDescriptor(method));
                if (exposed != null && Modifier.isAbstract(method.getModifiers())) {
                    throw exposed.refusal(place + " passes the bean itself as a " + type.getSimpleName()
                            + ", and calls on that take no lock. Pass the injected bean.");
                }
            }
        }
    }

    private void check(String place, @Nullable LockedMethod caller, int opcode, String signature) {
        LockedMethod called = bySignature.get(signature);
        if (called == null) {
            return;
        }
        boolean callsSuper = opcode == Opcodes.INVOKESPECIAL && called.equals(caller);
        boolean alreadyHeld = opcode != Opcodes.INVOKEDYNAMIC && caller != null && caller.alwaysHoldsLockOf(called);
        if (!callsSuper && !alreadyHeld) {
            throw called.refusal(place + " calls it from within the same bean, which takes no lock. Call it on the "
                    + "injected bean, or move what both need into a method without @Locked.");
        }
    }
}
