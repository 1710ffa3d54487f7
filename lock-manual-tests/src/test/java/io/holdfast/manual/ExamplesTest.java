package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.sql.Database;
import io.holdfast.testkit.internal.sql.HolderMain;
import io.holdfast.testkit.internal.sql.PostgresServer;
import io.holdfast.testkit.internal.sql.TwoHolders;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** The example projects, with a holder that is paused past its lease. */
@Execution(CONCURRENT)
class ExamplesTest {
    private static final Path SHOP = Page.ROOT.resolve("examples/spring-boot/src/main");

    @TempDir
    private Path classes;

    @Test
    @Tag("full")
    void shopSellsNoUnitTwiceAndOutlastsAStoppedInstance() throws Exception {
        compile(SHOP.resolve("java/com/example/shop/Orders.java"));
        Database database = PostgresServer.sharedDatabase();
        database.execute(Files.readString(SHOP.resolve("resources/schema.sql")));
        String classPath = String.join(
                File.pathSeparator,
                classes.toString(),
                SHOP.resolve("resources").toString(),
                BootHolder.withoutJpa(System.getProperty("java.class.path")));
        Runnable eachUnitOnce = () -> {
            assertThat(database.number("SELECT count(*) - count(DISTINCT unit) FROM sale"))
                    .as("Units sold twice")
                    .isZero();
            assertThat(database.number("SELECT stock + (SELECT count(*) FROM sale) FROM product WHERE sku = 'mug'"))
                    .isEqualTo(100);
        };

        try (RedisServer redis = RedisServer.start();
                TwoHolders holders =
                        TwoHolders.start(database, classPath, Buyer.class, "redis://127.0.0.1:" + redis.port())) {
            holders.stopAtEveryStep(eachUnitOnce);
            assertThat(holders.stopUntilTheSuccessorEnds()).isTrue();
        }
        eachUnitOnce.run();
    }

    /** It lives in one JVM's memory, so the tokens stand for the two holders. */
    @Test
    void ledgerRefusesAStaleHolderOnceItsSuccessorHasRead() throws Exception {
        compile(Page.ROOT.resolve("examples/plain/src/main/java/com/example/invoices/Ledger.java"));
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            Class<?> type = loader.loadClass("com.example.invoices.Ledger");
            Object ledger = BeanUtils.instantiateClass(type);
            Method read = type.getDeclaredMethod("lastNumber", long.class);
            Method add = type.getDeclaredMethod("add", int.class, long.class);
            read.setAccessible(true);
            add.setAccessible(true);

            read.invoke(ledger, 10L);
            read.invoke(ledger, 11L);

            assertThatIllegalStateException().isThrownBy(() -> ReflectionUtils.invokeMethod(add, ledger, 1, 10L));
            add.invoke(ledger, 1, 11L);
            assertThat(read.invoke(ledger, 12L)).isEqualTo(1);
        }
    }

    private void compile(Path source) {
        String[] arguments = {"-proc:none", "-parameters", "-d", classes.toString(), source.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    static final class Buyer {
        public static void main(String[] args) throws Exception {
            HolderMain holder = new HolderMain();
            Class<?> type = Class.forName("com.example.shop.Orders");
            Object orders =
                    BootHolder.start(holder::watch, args[0], args[1], type).getBean(type);
            holder.serve(
                    () -> type.getMethod("place", String.class, String.class).invoke(orders, "mug", "buyer"));
        }
    }
}
