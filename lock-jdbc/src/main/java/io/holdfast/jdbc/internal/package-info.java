/**
 * The fence's table and transactions, which the Spring starter uses too.
 *
 * <p>The table has a row for each key, with the highest token that has come in each mode. Raising the fence and checking it
 * are the same step: lock the holder's rows, store its tokens, and refuse it if a conflicting mode has a higher one. A holder
 * raises the fence before it reads, and checks it just before it commits. The row locks last until that commit, so a later
 * holder either raises first and has the commit refused, or waits for the commit and then reads what it wrote.
 *
 * <p>Pruning deletes old rows, and keeps the highest of their tokens as the floor. The table cannot vouch for a holder below
 * the floor, nor for one whose row has been replaced since it raised the fence. Such a holder goes on only if Redis confirms
 * its lock while its rows are locked. Refusing it outright would refuse long holds, and shards whose clocks are behind.
 */
@NullMarked
package io.holdfast.jdbc.internal;

import org.jspecify.annotations.NullMarked;
