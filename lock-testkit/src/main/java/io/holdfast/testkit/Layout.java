package io.holdfast.testkit;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The arrangements of servers that a {@link Deployment} can start. */
public enum Layout {
    /** One server. */
    SINGLE("single"),
    /** A master, two replicas and three Sentinels. */
    MASTER_REPLICA("master-replica"),
    /** Five independent masters, for Redlock. */
    FIVE_MASTER("five-master"),
    /** A Redis Cluster of three masters, each with one replica. */
    CLUSTER("cluster");

    private final String id;

    Layout(String id) {
        this.id = id;
    }

    /** The name used on command lines and in reports. */
    public String id() {
        return id;
    }

    /**
     * The layout with this id, in either case.
     *
     * @throws IllegalArgumentException if there is none; the message lists the choices
     */
    public static Layout byId(String id) {
        String wanted = id.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        for (Layout layout : values()) {
            if (layout.id.equals(wanted)) {
                return layout;
            }
        }
        List<String> ids = Arrays.stream(values()).map(Layout::id).toList();
        throw new IllegalArgumentException("Unknown topology \"" + id + "\". Choose from " + ids + ".");
    }
}
