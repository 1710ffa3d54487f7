package io.holdfast.shop;

/**
 * The slow step between reading the stock and writing it. It must change nothing, because the store may still refuse the
 * order: take the payment afterwards.
 */
@FunctionalInterface
public interface Pricing {
    long centsFor(Order order, int unitsLeft) throws InterruptedException;
}
