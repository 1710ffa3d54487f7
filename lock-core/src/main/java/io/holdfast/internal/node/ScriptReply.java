package io.holdfast.internal.node;

/**
 * What a script answered.
 *
 * @param text the script's string, decoded as UTF-8
 * @param acknowledged false if WAIT failed or counted too few replicas; true if the call asked for none
 */
public record ScriptReply(String text, boolean acknowledged) {}
