package io.holdfast.testkit.conformance;

import io.holdfast.testkit.Layout;

/** The suite on a Redis Cluster of three masters, each with one replica. */
public abstract class ClusterConformance extends Conformance
        implements OnCluster, OnMovingSlots, KindsOnMovingSlots, OnClusterFailover {
    @Override
    final Layout layout() {
        return Layout.CLUSTER;
    }
}
