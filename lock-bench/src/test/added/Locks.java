package team;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Driver;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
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
            CandidateClient client = new SocketLocks(settings, "ours:", true);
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
                default -> throw new IllegalStateException("planted at " + step, new IOException("the deeper cause"));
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
            CandidateClient counters = new SocketLocks(settings, "our-counter:", false);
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

    /** Fails at any step at which it can reach something of the rig's, or cannot reach its own. */
    public static final class LooksAround extends Sound {
        @Override
        void at(String step) {
            for (ClassLoader loader : List.of(Locks.class.getClassLoader(), Thread.currentThread().getContextClassLoader())) {
                require(has(loader, "team.Locks") && has(loader, "java.sql.Driver"), "its own classes", step);
                require(loader.getResource("io/holdfast/candidates/Hold.class") != null, "the API's files", step);
                for (String name : List.of(
                        "io.netty.channel.Channel",
                        "org.springframework.core.SpringVersion",
                        "redis.clients.jedis.Jedis",
                        "com.fasterxml.jackson.databind.ObjectMapper",
                        "org.slf4j.Logger",
                        "io.holdfast.LockClient",
                        "io.holdfast.testkit.RedisServer",
                        "io.holdfast.catalog.Candidates")) {
                    require(!has(loader, name), "no " + name, step);
                    require(loader.getResource(name.replace('.', '/') + ".class") == null, "no file of " + name, step);
                }
                require(ServiceLoader.load(Driver.class, loader).findFirst().isEmpty(), "no JDBC driver", step);
                try {
                    require(Collections.list(loader.getResources("META-INF/spring.factories")).isEmpty(), "no factories", step);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            java.util.random.RandomGenerator.getDefault();
        }

        private static boolean has(ClassLoader loader, String name) {
            try {
                return loader.loadClass(name) != null;
            } catch (ClassNotFoundException absent) {
                return false;
            }
        }

        private static void require(boolean met, String what, String step) {
            if (!met) {
                throw new AssertionError("At " + step + " it should have found " + what);
            }
        }
    }

    /** As a jar that counts on the rig's Jedis. */
    public static final class LacksALibrary extends Sound {
        @Override
        void at(String step) {
            new redis.clients.jedis.params.SetParams();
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

    public static class BringsAStore extends Sound {
        @Override
        public Optional<Store> store() {
            return Optional.of(new NameServer());
        }

        @Override
        public CandidateClient connect(Settings settings) {
            return NameServer.connect(settings);
        }
    }

    /** Sends no request, and so excludes nobody. */
    public static final class IgnoresItsServers extends Sound {
        @Override
        public CandidateClient connect(Settings settings) {
            return new CandidateClient() {
                @Override
                public CandidateLock lock(String name) {
                    return wait -> Optional.of(() -> Hold.Release.DONE);
                }

                @Override
                public void close() {}
            };
        }
    }

    public static final class StoreEndsAtOnce extends BringsAStore {
        @Override
        public Optional<Store> store() {
            return Optional.of(new NameServer() {
                @Override
                public List<String> prepare(Node node, List<Node> all) {
                    return List.of("echo", "No such setting.");
                }
            });
        }
    }

    public static final class StoreIsMissing extends BringsAStore {
        @Override
        public Optional<Store> store() {
            return Optional.of(new NameServer() {
                @Override
                public String version() throws IOException {
                    throw new IOException("Buy a licence.");
                }
            });
        }
    }
}
