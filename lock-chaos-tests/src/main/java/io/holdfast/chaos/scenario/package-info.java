/** The faults, each a short script that forces one interleaving and records what the clients saw. */
@NullMarked
package io.holdfast.chaos.scenario;

import org.jspecify.annotations.NullMarked;
