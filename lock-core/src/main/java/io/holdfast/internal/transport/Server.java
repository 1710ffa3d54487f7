package io.holdfast.internal.transport;

/** A place to open wires to. Those of an application's own client log in by themselves. */
public interface Server {

    /** For messages. Never a password. */
    String address();

    /** A wire that is not yet open. Does no I/O. */
    Wire newWire();
}
