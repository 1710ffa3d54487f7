package io.holdfast.jdbc.internal;

import io.holdfast.LockHandle;
import java.util.Map;

/**
 * A holder that has raised the fence in one database.
 *
 * @param generations the {@link FenceRow#generation} that each row raised with it had then, by the row's id
 */
public record RaisedFence(LockHandle held, Map<String, Long> generations) {}
