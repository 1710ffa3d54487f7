package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.HoldfastCandidate.Form;
import io.holdfast.catalog.lessons.Lessons;
import io.holdfast.catalog.lessons.NoLock;
import io.holdfast.internal.util.Text;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;

/** The built-in candidates, followed by any that {@link ServiceLoader} finds on the class path. */
public final class Candidates {
    static final String ID = "[a-z0-9][a-z0-9-]{0,39}";

    private static final Candidate CONTROL = new NoLock();

    private Candidates() {}

    /** The lock that admits everybody, which every fault must catch. It is in neither list, since it is never timed. */
    public static Candidate control() {
        return CONTROL;
    }

    /** Every candidate, in the order in which reports show them. */
    public static List<Candidate> all() {
        return withServiceProviders(builtIn());
    }

    /** As {@link #all}, with the fair forms of some, which are measured but not put through faults. */
    public static List<Candidate> withVariants() {
        List<Candidate> known = new ArrayList<>(builtIn());
        known.add(new HoldfastCandidate("jedis-fair", "Jedis", JedisBackend::connect, Form.FAIR));
        known.add(new HoldfastCandidate("lettuce-fair", "Lettuce", LettuceBackend::connect, Form.FAIR));
        known.add(RedissonCandidate.FAIR);
        known.add(Lessons.pipelined());
        return withServiceProviders(known);
    }

    private static List<Candidate> withServiceProviders(List<Candidate> known) {
        List<Candidate> all = new ArrayList<>(known);
        ServiceLoader.load(Candidate.class).forEach(all::add);
        Set<String> ids = new HashSet<>(Set.of(CONTROL.id()));
        for (Candidate candidate : all) {
            if (!candidate.id().matches(ID) || !ids.add(candidate.id())) {
                throw new IllegalStateException(candidate.getClass().getName() + " has the id "
                        + Text.quote(candidate.id())
                        + ". An id must be unique, and made of lower-case letters, digits and hyphens.");
            }
        }
        return List.copyOf(all);
    }

    /**
     * The candidate with this id, whatever its case and the spaces around it.
     *
     * @throws IllegalArgumentException if there is none, listing those that there are
     */
    public static Candidate byId(String id) {
        String wanted = id.strip().toLowerCase(Locale.ROOT);
        List<Candidate> all = new ArrayList<>(withVariants());
        all.add(CONTROL);
        return all.stream()
                .filter(candidate -> candidate.id().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no candidate " + Text.quote(id)
                        + ". Choose from: "
                        + String.join(", ", all.stream().map(Candidate::id).toList()) + "."));
    }

    private static List<Candidate> builtIn() {
        List<Candidate> builtIn = new ArrayList<>(List.of(
                new HoldfastCandidate("jedis", "Jedis", JedisBackend::connect, Form.USUAL),
                new HoldfastCandidate("lettuce", "Lettuce", LettuceBackend::connect, Form.USUAL),
                new HoldfastCandidate(
                        "redisson-adapter", "Redisson's lock", RedissonBackend::connect, Form.ON_REDISSON),
                RedissonCandidate.PLAIN,
                RedissonCandidate.FENCED,
                SpringCandidate.PUB_SUB,
                SpringCandidate.SPIN,
                SpringCandidate.DEFAULT,
                ShedLockCandidate.PLAIN,
                ShedLockCandidate.SAFE_UPDATE,
                new ZooKeeperCandidate(),
                new EtcdCandidate(),
                new PostgresCandidate()));
        builtIn.addAll(Lessons.all());
        return builtIn;
    }
}
