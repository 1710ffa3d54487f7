package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Optional;

/** The hand-rolled locks as candidates. Each fixes the flaw of the one before it. */
public final class Lessons {
    private Lessons() {}

    public static List<Candidate> all() {
        return List.of(
                new Unsafe(
                        "v1",
                        "GET, then SET; DEL. Two can enter at once, and a crash locks for ever.",
                        new GetThenSet()),
                new Unsafe(
                        "setnx",
                        "SETNX, then EXPIRE; DEL. A crash between the first two locks for ever.",
                        new SetnxThenExpire()),
                new Unsafe("v2", "SET NX EX; DEL. A slow holder deletes its successor's lock.", new BlindDelete()),
                new Unsafe(
                        "v3",
                        "SET NX EX with an owner; GET, then DEL. The lease can end between the last two.",
                        new CheckThenDelete()),
                new Unsafe(
                        "v4",
                        "SET NX PX; a compare-and-delete script. No renewal, re-entry or replica acks.",
                        new AtomicDelete()));
    }

    /** The last lesson with the least work for Redis, as a floor for the CPU time that a lock costs there. */
    public static Candidate pipelined() {
        return new Unsafe(
                "v4-pipelined",
                "The commands of v4, which all threads send in batches over one connection.",
                new AtomicDelete(),
                true);
    }

    private record Unsafe(String id, String guarantee, Lesson lesson, boolean pipelined) implements Candidate {
        Unsafe(String id, String guarantee, Lesson lesson) {
            this(id, guarantee, lesson, false);
        }

        @Override
        public Origin origin() {
            return Origin.UNSAFE_LESSON;
        }

        @Override
        public boolean isReentrant() {
            return false;
        }

        @Override
        public boolean supports(Layout layout) {
            return pipelined ? layout == Layout.SINGLE : layout != Layout.FIVE_MASTER;
        }

        @Override
        public Optional<String> redisKey(String name) {
            return Optional.of(LessonClient.PREFIX + name);
        }

        @Override
        public List<String> nonDefaults(Settings settings) {
            return NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT);
        }

        @Override
        public CandidateClient connect(Settings settings) {
            return new LessonClient(lesson, settings, pipelined ? LessonClient::pipelined : LessonClient::pooled);
        }
    }
}
