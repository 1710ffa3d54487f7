package io.holdfast.chaos.scenario;

import io.holdfast.internal.util.Text;
import java.util.List;
import java.util.Locale;

/** The catalogue of faults. */
public final class Scenarios {
    private Scenarios() {}

    /** Every scenario, in the order in which reports show them. */
    public static List<Scenario> all() {
        return List.of();
    }

    /**
     * The scenario with this id, whatever its case and the spaces around it.
     *
     * @throws IllegalArgumentException if there is none, listing those that there are
     */
    public static Scenario byId(String id) {
        String wanted = id.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        List<String> ids = all().stream().map(Scenario::id).toList();
        if (!ids.contains(wanted)) {
            throw new IllegalArgumentException(
                    "There is no scenario " + Text.quote(id) + ". Choose from: " + String.join(", ", ids) + ".");
        }
        return all().get(ids.indexOf(wanted));
    }
}
