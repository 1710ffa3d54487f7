package io.holdfast.chaos.scramble;

/** What can befall a request or a message. Whatever is late is overtaken by what follows. */
enum Mishap {
    NOT_SENT,
    REQUEST_DROPPED,
    REQUEST_LATE,
    /** The sender is told that the connection broke, and sends again, while the first copy is still on its way. */
    REQUEST_OUTLIVES_CONNECTION,
    REQUEST_REPEATED,
    REPLY_DROPPED,
    REPLY_LATE,
    MESSAGE_DROPPED,
    MESSAGE_LATE,
    MESSAGE_REPEATED;

    boolean befallsMessages() {
        return compareTo(MESSAGE_DROPPED) >= 0;
    }
}
