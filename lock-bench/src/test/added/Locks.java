package team;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.Candidates;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import redis.clients.jedis.HostAndPort;

/** Locks as a team might add them. Each works like v4, but for the one step that its name tells. */
public final class Locks {

    public static class Sound implements Candidate {
        void at(String step) {}

        @Override
        public String id() {
            return getClass().getSimpleName().replaceAll("\\B([A-Z])", "-$1").toLowerCase(Locale.ROOT);
        }

        @Override
        public String guarantee() {
            return "As v4.";
        }

        @Override
        public Origin origin() {
            return Origin.HOLDFAST;
        }

        @Override
        public CandidateClient connect(Settings settings) {
            HostAndPort.onlyInThisVersion();
            System.out.print("A line with no end");
            at("open");
            CandidateClient client = Candidates.byId("v4").connect(settings.withKeyPrefix("ours:"));
            return new CandidateClient() {
                @Override
                public CandidateLock lock(String name) {
                    return wait -> acquire(client.lock(name), wait);
                }

                @Override
                public void close() {
                    at("close");
                    client.close();
                }
            };
        }

        private Optional<Hold> acquire(CandidateLock lock, Duration wait) throws InterruptedException {
            at("acquire");
            return lock.tryAcquire(wait).map(hold -> () -> {
                Hold.Release release = hold.release();
                at("release");
                return release;
            });
        }
    }

    abstract static class Faulty extends Sound {
        @Override
        void at(String step) {
            if (!id().endsWith(step)) {
                return;
            }
            switch (id().split("-")[0]) {
                case "exits" -> System.exit(7);
                case "hangs" -> new Semaphore(0).acquireUninterruptibly();
                case "unlinked" -> throw new NoSuchMethodError("gone()");
                default -> throw new IllegalStateException("planted at " + step);
            }
        }
    }

    public static final class ThrowsAtOpen extends Faulty {}

    public static final class ExitsAtAcquire extends Faulty {}

    public static final class UnlinkedAtAcquire extends Faulty {}

    public static final class ThrowsAtRelease extends Faulty {}

    public static final class ThrowsAtClose extends Faulty {}

    public static final class HangsAtClose extends Faulty {}

    /** Leaves a key that never expires, named after the lock. */
    public static final class KeepsACounter extends Sound {
        @Override
        public CandidateClient connect(Settings settings) {
            CandidateClient counters = Candidates.byId("v1").connect(settings.withKeyPrefix("our-counter:"));
            CandidateClient locks = super.connect(settings);
            return new CandidateClient() {
                @Override
                public CandidateLock lock(String name) {
                    return wait -> {
                        counters.lock(name).tryAcquire(Duration.ZERO);
                        return locks.lock(name).tryAcquire(wait);
                    };
                }

                @Override
                public void close() {}
            };
        }
    }

    public static final class TellsItsLogin extends Sound {
        @Override
        public CandidateClient connect(Settings settings) {
            throw new IllegalStateException(settings.uris() + " " + settings.login().password() + " " + settings);
        }
    }

    public static final class Redisson extends Sound {}

    public static final class Bad_Name extends Sound {}

    public static final class ThrowsWhenMade extends Sound {
        public ThrowsWhenMade() {
            throw new IllegalStateException("no licence");
        }
    }

    public static final class ThrowsWhenAsked extends Sound {
        @Override
        public String guarantee() {
            throw new UnsupportedOperationException("to do");
        }
    }

    public static final class NoCandidate {}
}
