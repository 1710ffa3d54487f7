package io.holdfast.spring.elsewhere;

import io.holdfast.spring.Locked;

/** Has a method that a subclass in another package cannot override. */
public class Base {
    @Locked(name = "x")
    void run() {}
}
