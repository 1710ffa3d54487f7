package io.holdfast.chaos.errors;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.utility.OpenedClassReader;

/** Makes each call of a method or constructor in the library a step, at which a test can have an Error thrown. */
public final class ErrorAgent implements ClassFileTransformer {
    private static final Pattern LIBRARY = Pattern.compile("io/holdfast/(internal|spi|jedis|lettuce|redisson)/.*");

    /**
     * An Error here is the same as one in the caller's own code, just before it closes or just after it was granted. These steps
     * also need far less stack than the acquisition has had, and allocate nothing.
     */
    private static final Pattern CALLERS_OWN = Pattern.compile(
            "(GrantHandle\\.close(Async)?:java/lang/Thread|NamedLock\\.acquire(Interruptibly)?:java/util/Optional)\\..*");

    private static final AtomicReference<String> ARMED = new AtomicReference<>();
    private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
    private static volatile boolean recording;

    public static void premain(String options, Instrumentation jvm) {
        jvm.addTransformer(new ErrorAgent());
    }

    /** The steps that any thread takes while this runs, sorted. */
    static List<String> stepsOf(Runnable work) {
        SEEN.clear();
        recording = true;
        work.run();
        recording = false;
        return SEEN.stream().sorted().toList();
    }

    /** The next thread to take this step gets an Error. */
    static void arm(String step) {
        ARMED.set(step.intern());
    }

    static boolean isArmed() {
        return ARMED.get() != null;
    }

    /** Whether the Error has been thrown. */
    static boolean disarm() {
        return ARMED.getAndSet(null) == null;
    }

    public static void step(String step) {
        if (recording) {
            SEEN.add(step);
        }
        if (ARMED.get() != null && ARMED.compareAndSet(step, null)) {
            throw new OutOfMemoryError("Planted at " + step);
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> known, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !LIBRARY.matcher(name).matches()) {
            return null;
        }
        String owner = name.substring(name.lastIndexOf('/') + 1);
        ClassReader reader = OpenedClassReader.of(bytes, true);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    private int steps;

                    @Override
                    public MethodVisitor visitMethod(
                            int access, String method, String type, String generic, String[] thrown) {
                        return new MethodVisitor(
                                Opcodes.ASM9, super.visitMethod(access, method, type, generic, thrown)) {
                            @Override
                            public void visitMethodInsn(
                                    int opcode, String callee, String called, String signature, boolean onInterface) {
                                String step = owner + "." + method + ":" + callee + "." + called + "#" + ++steps;
                                if (!CALLERS_OWN.matcher(step).matches()) {
                                    super.visitLdcInsn(step);
                                    super.visitMethodInsn(
                                            Opcodes.INVOKESTATIC,
                                            "io/holdfast/chaos/errors/ErrorAgent",
                                            "step",
                                            "(Ljava/lang/String;)V",
                                            false);
                                }
                                super.visitMethodInsn(opcode, callee, called, signature, onInterface);
                            }
                        };
                    }
                },
                0);
        return writer.toByteArray();
    }
}
