package io.holdfast.spring;

import java.util.Arrays;
import org.springframework.util.ClassUtils;

/** Which optional libraries the application has. A class that links to one is used only if that is there. */
final class OptionalLibraries {
    static final boolean JDBC = has("org.springframework.jdbc.datasource.ConnectionHolder");
    static final boolean JPA =
            has("jakarta.persistence.EntityManager", "org.springframework.orm.jpa.EntityManagerHolder");
    static final boolean HIBERNATE = has("org.hibernate.Session");
    static final boolean MYBATIS = has("org.apache.ibatis.session.SqlSession", "org.mybatis.spring.SqlSessionHolder");
    static final boolean JCACHE =
            has("javax.cache.Cache", "org.springframework.cache.jcache.interceptor.JCacheAspectSupport");
    static final boolean REACTOR = has("reactor.core.publisher.Mono");
    static final boolean COROUTINES = has("kotlinx.coroutines.reactor.MonoKt", "kotlin.reflect.full.KCallables");
    static final boolean SHEDLOCK_PROVIDER = has("io.holdfast.shedlock.HoldfastLockProvider");

    private OptionalLibraries() {}

    private static boolean has(String... classNames) {
        return Arrays.stream(classNames)
                .allMatch(name -> ClassUtils.isPresent(name, OptionalLibraries.class.getClassLoader()));
    }
}
