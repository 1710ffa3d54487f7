package io.holdfast.bench.report;

import io.holdfast.bench.demo.Tally;
import java.util.List;

/** The table of the flash sale. */
public final class SaleTable {
    private SaleTable() {}

    public static Table of(List<Tally> tallies) {
        Table table = new Table(2, List.of("lock", "paused buyer", "stock", "sold", "oversold", "orders/s"));
        for (Tally tally : tallies) {
            table.add(List.of(
                    tally.locking().label(),
                    tally.lateOrderAccepted() ? "accepted" : "refused",
                    Numbers.whole((double) tally.stock()),
                    Numbers.whole((double) tally.sold()),
                    Numbers.whole((double) tally.oversold()),
                    Numbers.whole(tally.ordersPerSecond())));
        }
        return table;
    }
}
