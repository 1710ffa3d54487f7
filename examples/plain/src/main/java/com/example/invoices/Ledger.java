package com.example.invoices;

import java.util.ArrayList;
import java.util.List;

/** Stands for a database. Each call is atomic, but a read and the write after it are not. */
final class Ledger {
    private final List<Integer> numbers = new ArrayList<>();
    private long newestToken;

    synchronized int lastNumber() {
        return numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
    }

    /** Refuses a holder that was paused for so long that another has written since. */
    synchronized void add(int number, long token) {
        if (token < newestToken) {
            throw new IllegalStateException("Token " + token + " is older than " + newestToken + ".");
        }
        newestToken = token;
        numbers.add(number);
    }

    synchronized List<Integer> numbers() {
        return List.copyOf(numbers);
    }
}
