package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import java.util.ArrayList;
import java.util.List;

/** Puts the mark into every name, so that even a lock that ignores the key prefix keeps to keys that will be removed. */
record MarkedClient(CandidateClient client, String mark) implements CandidateClient {

    @Override
    public CandidateLock lock(String name) {
        return client.lock(marked(name));
    }

    @Override
    public ReadWrite readWriteLock(String name) {
        return client.readWriteLock(marked(name));
    }

    @Override
    public CandidateLock pathLock(List<String> segments) {
        List<String> path = new ArrayList<>(segments);
        path.set(0, marked(path.get(0)));
        return client.pathLock(path);
    }

    @Override
    public void close() {
        client.close();
    }

    private String marked(String name) {
        return mark + ":" + name;
    }
}
