/**
 * Real Redis servers on loopback, and proxies that put faults between them and a client. Start with {@link
 * io.holdfast.testkit.Deployment}. Everything here is thread-safe unless it says otherwise.
 */
@NullMarked
package io.holdfast.testkit;

import org.jspecify.annotations.NullMarked;
