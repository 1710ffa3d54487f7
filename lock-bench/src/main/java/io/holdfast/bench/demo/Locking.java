package io.holdfast.bench.demo;

/** The ways in which the sale is run. */
public enum Locking {
    NONE("no lock"),
    V2("v2: SET NX EX, DEL"),
    PER_PRODUCT("Holdfast, a lock per product"),
    HIERARCHY("Holdfast, a hierarchy");

    private final String label;

    Locking(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    boolean isHoldfast() {
        return this == PER_PRODUCT || this == HIERARCHY;
    }

    /** Each run sells a product of its own, and so shares no row and no lock with another. */
    String sku() {
        return name();
    }
}
