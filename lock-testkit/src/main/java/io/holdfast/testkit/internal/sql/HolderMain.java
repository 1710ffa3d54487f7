package io.holdfast.testkit.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/**
 * The child's side of {@link TwoHolders}. It runs a piece of work on command, and can pause before any of that work's SQL
 * steps, which are its statements and commits.
 */
public final class HolderMain {
    static final String READY = "holder: ready";
    static final String PAUSED = "holder: paused";
    static final String STEP = "holder: step ";
    static final String DONE = "holder: done";
    static final String FAILED = "holder: failed ";
    static final String WRITE = "executeUpdate";
    static final int NO_PAUSE = Integer.MAX_VALUE;

    /** Each write starts a new range of numbers, so it keeps its own in a run in which a fence happens to prune its table. */
    private static final int STEPS_PER_WRITE = 1000;

    private final BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final Thread worker = Thread.currentThread();
    private int pauseAt = NO_PAUSE;
    private int step;

    /** The work must reach the database through the result. */
    public DataSource watch(DataSource database) {
        return watch(DataSource.class, database);
    }

    /** Runs the work on this thread, once for each command. */
    public void serve(Callable<?> work) throws IOException {
        System.out.println(READY);
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            pauseAt = Integer.parseInt(command);
            step = 0;
            try {
                work.call();
                System.out.println(DONE);
            } catch (Exception failure) {
                failure.printStackTrace(System.out);
                System.out.println(FAILED + failure);
            }
        }
    }

    private <T> T watch(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, values) -> {
                    String name = method.getName();
                    if (name.equals("equals")) {
                        return proxy == values[0];
                    }
                    if (name.startsWith("execute") || name.equals("commit")) {
                        beforeStep(name);
                    }
                    try {
                        Object result = method.invoke(target, values);
                        Class<?> returned = method.getReturnType();
                        return returned == Connection.class || Statement.class.isAssignableFrom(returned)
                                ? watch(returned, result)
                                : result;
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                }));
    }

    private void beforeStep(String name) throws IOException {
        if (Thread.currentThread().equals(worker)) {
            step = name.equals(WRITE) ? (step / STEPS_PER_WRITE + 1) * STEPS_PER_WRITE : step + 1;
            System.out.println(STEP + step + " " + name);
            if (step >= pauseAt) {
                pauseAt = NO_PAUSE;
                System.out.println(PAUSED);
                commands.readLine();
            }
        }
    }
}
