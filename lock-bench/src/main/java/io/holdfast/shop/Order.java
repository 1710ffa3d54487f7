package io.holdfast.shop;

/**
 * An order for one unit.
 *
 * @param id chosen by the buyer, and never used for another order
 * @param region the warehouse's own; a warehouse under two regions would have two locks
 */
public record Order(String id, String sku, String region, String warehouse) {}
