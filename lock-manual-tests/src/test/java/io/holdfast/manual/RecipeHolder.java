package io.holdfast.manual;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.jdbc.Fence;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.manual.Surroundings.Export;
import io.holdfast.manual.Surroundings.Store;
import io.holdfast.testkit.internal.sql.HolderMain;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** A JVM that runs one compiled snippet of the manual, with its {@link Surroundings} on a real database. */
final class RecipeHolder {
    static final long ID = 7;

    enum Setting {
        PLAIN,
        SPRING,
        /** The caller has loaded the account before it calls the snippet. */
        OPEN_IN_VIEW
    }

    private RecipeHolder() {}

    /** Takes the JDBC URL, the Redis URI, the setting and the snippet's class. */
    public static void main(String[] args) throws Exception {
        HolderMain holder = new HolderMain();
        Setting setting = Setting.valueOf(args[2]);
        Class<?> snippet = Class.forName(args[3]);
        if (setting == Setting.PLAIN) {
            Surroundings recipe = (Surroundings) BeanUtils.instantiateClass(snippet);
            recipe.locks = LockClient.builder(JedisBackend.connect(Topology.single(args[1])))
                    .defaultOptions(LockOptions.defaults().withLease(Lease.renewing(BootHolder.LEASE)))
                    .build();
            surround(recipe, holder.watch(new DriverManagerDataSource(args[0])));
            holder.serve(() -> callUntilItsTurn(snippet, recipe));
            return;
        }
        ApplicationContext app = BootHolder.start(holder::watch, args[0], args[1], snippet);
        Object bean = app.getBean(snippet);
        Surroundings recipe = (Surroundings) AopProxyUtils.getSingletonTarget(bean);
        surround(recipe, app.getBean(DataSource.class));
        Callable<?> work = () -> callUntilItsTurn(snippet, bean);
        holder.serve(setting == Setting.SPRING ? work : () -> OpenInView.call(app, recipe, work));
    }

    private static void surround(Surroundings recipe, DataSource database) {
        recipe.id = ID;
        recipe.amount = 1;
        recipe.wait = Duration.ofSeconds(60);
        recipe.jdbc = new JdbcTemplate(database);
        recipe.fence = Fence.on(database).withIdleTimeout(BootHolder.IDLE_TIMEOUT);
        recipe.export = new Export() {
            @Override
            public String run() {
                return "invoice";
            }

            @Override
            public void cancel() {}
        };
        // A store for writes that depend on no read, by the manual's rules. It stores the time at which it was called.
        recipe.invoices = store((proxy, called, values) -> {
            long now = System.currentTimeMillis();
            long token = (long) values[1];
            String sql = "UPDATE accounts SET balance = ?, fence = ? WHERE fence <= ?";
            if (recipe.jdbc.update(sql, now, token, token) == 0) {
                throw new IllegalStateException("Token " + token + " is stale.");
            }
            return null;
        });
        recipe.orders = store((proxy, called, values) ->
                recipe.jdbc.update("UPDATE accounts SET balance = ?", System.currentTimeMillis()));
    }

    private static Store store(InvocationHandler calls) {
        return (Store) Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, calls);
    }

    /** A snippet's own wait can be shorter than the lease of the stopped holder. */
    private static Object callUntilItsTurn(Class<?> snippet, Object target) {
        Method method = Arrays.stream(snippet.getDeclaredMethods())
                .filter(each -> !each.isSynthetic())
                .findFirst()
                .orElseThrow();
        method.setAccessible(true);
        while (true) {
            try {
                return ReflectionUtils.invokeMethod(
                        method, target, Arrays.copyOf(new Object[] {ID, 1L}, method.getParameterCount()));
            } catch (LockTimeoutException busy) {
                System.out.println(busy.getMessage());
            }
        }
    }

    private static final class OpenInView {
        static Object call(ApplicationContext app, Surroundings recipe, Callable<?> work) throws Exception {
            EntityManagerFactory factory = app.getBean(EntityManagerFactory.class);
            try (EntityManager view = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
                recipe.entityManager = view;
                // On another thread, so that it is no step: a holder that is stopped here has no lock yet.
                CompletableFuture.runAsync(() -> view.find(Surroundings.Account.class, ID))
                        .join();
                return work.call();
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }
        }
    }
}
