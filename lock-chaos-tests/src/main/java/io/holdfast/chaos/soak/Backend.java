package io.holdfast.chaos.soak;

import io.holdfast.Topology;
import io.holdfast.internal.util.Text;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The backends that a soak runs. The soak uses the whole API, of which {@code Candidate} exposes only a part. */
enum Backend {
    JEDIS("jedis"),
    LETTUCE("lettuce"),
    REDISSON_ADAPTER("redisson-adapter");

    private final String id;

    Backend(String id) {
        this.id = id;
    }

    static List<String> ids() {
        return Stream.of(values()).map(Backend::id).toList();
    }

    static Backend byId(String id) {
        int index = ids().indexOf(id.strip().toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new IllegalArgumentException(
                    "A soak cannot run " + Text.quote(id) + ". Choose from: " + String.join(", ", ids()) + ".");
        }
        return values()[index];
    }

    String id() {
        return id;
    }

    /** The kinds of lock that this backend supports on this layout. */
    List<SoakLockKind> kindsOn(Layout layout) {
        Stream<SoakLockKind> kinds = this == REDISSON_ADAPTER
                ? Stream.of(SoakLockKind.PLAIN, SoakLockKind.MULTI_NAME, SoakLockKind.SEMAPHORE)
                : Stream.of(SoakLockKind.values());
        return kinds.filter(kind -> kind.worksUnderRedlock() || layout != Layout.FIVE_MASTER)
                .toList();
    }

    LockBackend connect(Topology topology) {
        return switch (this) {
            case JEDIS -> JedisBackend.connect(topology);
            case LETTUCE -> LettuceBackend.connect(topology);
            case REDISSON_ADAPTER -> RedissonBackend.connect(topology);
        };
    }
}
