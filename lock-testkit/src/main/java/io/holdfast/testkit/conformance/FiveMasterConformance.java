package io.holdfast.testkit.conformance;

import io.holdfast.testkit.Layout;

/** The suite on five independent masters. */
public abstract class FiveMasterConformance extends Conformance implements OnFiveMasters {
    @Override
    final Layout layout() {
        return Layout.FIVE_MASTER;
    }
}
