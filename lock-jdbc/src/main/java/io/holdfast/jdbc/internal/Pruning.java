package io.holdfast.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the table in proportion to the names in use, with no thread and no index. Now and then a holder looks at a page of
 * rows, and deletes the old ones. Ids are hashes, so the page after a random id is a random sample. Several rows are looked at
 * for each that is raised, so old rows go faster than new ones come.
 */
final class Pruning {
    private static final Logger LOG = LoggerFactory.getLogger(Pruning.class);

    /** Safety does not depend on it, nor on the clocks that measure it. A hold that is older only needs Redis's word too. */
    private static final Duration RETENTION = Duration.ofHours(1);

    private static final int RAISED_PER_PAGE = 32;
    private static final int LOOKED_AT_PER_RAISED = 8;
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private Pruning() {}

    /** The connection must be in no transaction. A failure is only logged, since the caller's work does not depend on it. */
    static void afterRaising(int rows, Connection connection, Duration idleTimeout) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (random.nextInt(RAISED_PER_PAGE) >= rows) {
            return;
        }
        try (FencedTransaction transaction = new FencedTransaction(connection, idleTimeout)) {
            FenceTable table = new FenceTable(connection, Schema.dialectOf(connection), TIMEOUT);
            int deleted = transaction.runAlone(() -> table.prune(
                    HexFormat.of().toHexDigits(random.nextLong()),
                    LOOKED_AT_PER_RAISED * Math.max(RAISED_PER_PAGE, rows),
                    System.currentTimeMillis() - RETENTION.toMillis()));
            LOG.debug("Pruned {} rows of the fence's table.", deleted);
        } catch (SQLException failure) {
            LOG.warn("Old rows of the fence's table could not be pruned.", failure);
        }
    }
}
