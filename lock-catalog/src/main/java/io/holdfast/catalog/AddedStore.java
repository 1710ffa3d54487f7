package io.holdfast.catalog;

import io.holdfast.candidates.Store;
import java.io.IOException;
import java.util.List;

/** Makes every call on an added lock's store in the {@link JarContext}. */
record AddedStore(Store store, JarContext jar) implements Store {

    @Override
    public String name() {
        return jar.call(store::name);
    }

    @Override
    public String version() throws IOException, InterruptedException {
        return jar.callBlocking(store::version);
    }

    @Override
    public String durability() {
        return jar.call(store::durability);
    }

    @Override
    public List<String> prepare(Node node, List<Node> all) throws IOException, InterruptedException {
        return jar.callBlocking(() -> store.prepare(node, all));
    }

    @Override
    public Role role(Node node) throws IOException {
        return jar.call(() -> store.role(node));
    }

    @Override
    public String stopSignal() {
        return jar.call(store::stopSignal);
    }
}
