package io.holdfast.testkit.conformance;

import io.holdfast.testkit.Layout;

/** The suite on a master with two replicas and three Sentinels. */
public abstract class MasterReplicaConformance extends Conformance implements OnReplicas {
    @Override
    final Layout layout() {
        return Layout.MASTER_REPLICA;
    }
}
