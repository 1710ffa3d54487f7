package io.holdfast.spring;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.shedlock.HoldfastLockProvider;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** One instance of {@link RunOnceTest}. It starts each job every second, and prints a {@link Start} for each time. */
@EnableScheduling
@EnableSchedulerLock(defaultLockAtMostFor = "1m")
@ImportAutoConfiguration(HoldfastAutoConfiguration.class)
class ScheduledApplication {
    static final long MIN_HOLD_MILLIS = 600;

    /** Instances must start a tick within half of the minimum hold of each other, which a stalled machine does not ensure. */
    private static final long LATEST_START_MILLIS = 200;

    private static final String EVERY_SECOND = "* * * * * *";
    private static final ThreadLocal<Boolean> RAN = new ThreadLocal<>();
    private static volatile boolean warm;

    public static void main(String[] arguments) {
        Jobs jobs = new SpringApplicationBuilder(ScheduledApplication.class, Jobs.class)
                .web(WebApplicationType.NONE)
                .run(arguments)
                .getBean(Jobs.class);
        // A first call loads classes for longer than a tick may be late. Its names are no job's, or it could take a
        // tick's turn.
        for (Runnable job : List.<Runnable>of(jobs::warmUpLocked, jobs::warmUpShedLock)) {
            call(job);
        }
        warm = true;
    }

    @Bean
    LockClient locks(@Value("${redis}") String uri) {
        return LockClient.create(LettuceBackend.connect(Topology.single(uri)));
    }

    @Bean
    LockProvider lockProvider(LockClient locks) {
        return new HoldfastLockProvider(locks);
    }

    @Bean
    ThreadPoolTaskScheduler taskScheduler(@Value("${behind}") long behindMillis) {
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler() {
            @Override
            public ScheduledFuture<?> schedule(Runnable job, Trigger trigger) {
                return super.schedule(() -> record(job), trigger);
            }
        };
        scheduler.setClock(Clock.offset(Clock.systemUTC(), Duration.ofMillis(-behindMillis)));
        scheduler.setPoolSize(4);
        return scheduler;
    }

    private static void record(Runnable job) {
        long began = System.currentTimeMillis();
        if (warm && began - Start.tickAt(began) * 1000 < LATEST_START_MILLIS) {
            String method = job.toString();
            boolean ran = call(job);
            long ended = System.currentTimeMillis();
            System.out.println(new Start(method.substring(method.lastIndexOf('.') + 1), began, ended, ran).line());
        }
    }

    private static boolean call(Runnable job) {
        RAN.set(false);
        try {
            job.run();
        } catch (RuntimeException failure) {
            System.out.println(failure);
        }
        return RAN.get();
    }

    /** One call of a job by one instance, with its times in milliseconds. */
    record Start(String job, long began, long ended, boolean ran) {
        static final String PREFIX = "start ";

        /** A timer may go off a moment early. */
        static long tickAt(long millis) {
            return (millis + 50) / 1000;
        }

        static Start parse(String line) {
            String[] words = line.split(" ");
            return new Start(
                    words[1], Long.parseLong(words[2]), Long.parseLong(words[3]), Boolean.parseBoolean(words[4]));
        }

        long tick() {
            return tickAt(began);
        }

        String line() {
            return PREFIX + job + " " + began + " " + ended + " " + ran + " .";
        }
    }

    static class Jobs {
        @Locked(name = "warm-up-locked", minHold = MIN_HOLD_MILLIS + "ms", skipIfBusy = true)
        public void warmUpLocked() {}

        @SchedulerLock(name = "warm-up-shedlock", lockAtLeastFor = MIN_HOLD_MILLIS + "ms")
        public void warmUpShedLock() {}

        @Scheduled(cron = EVERY_SECOND)
        @Locked(name = "locked", minHold = MIN_HOLD_MILLIS + "ms", skipIfBusy = true)
        public void locked() {
            RAN.set(true);
        }

        @Scheduled(cron = EVERY_SECOND)
        @SchedulerLock(name = "shedlock", lockAtLeastFor = MIN_HOLD_MILLIS + "ms")
        public void shedLock() {
            RAN.set(true);
        }

        @Scheduled(cron = EVERY_SECOND)
        @Locked(name = "locked-briefly", skipIfBusy = true)
        public void lockedWithoutMinHold() {
            RAN.set(true);
        }

        @Scheduled(cron = EVERY_SECOND)
        @SchedulerLock(name = "shedlock-briefly")
        public void shedLockWithoutMinHold() {
            RAN.set(true);
        }
    }
}
