package io.holdfast.redisson;

import io.holdfast.internal.node.Gate;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.TimerThread;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One master, or a whole cluster, reached through one Redisson client. */
final class RedissonNode implements RedisNode {
    /** Loading Redisson and Netty takes seconds on a busy machine, which is no fault of the server. */
    private static final Duration COLD_START = Duration.ofSeconds(10);

    private final TimerThread timer = TimerThread.start("redisson-deadlines");
    private final Connector connector;
    private final Requests requests;
    private final Duration commandTimeout;
    private final boolean clustered;
    private final RedissonGate gate;

    /** By replica acks, so that a release never queues behind a WAIT. */
    private final Map<Integer, ScriptLane> lanes = new ConcurrentHashMap<>();

    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();

    private RedissonNode(ClientSource source, Duration commandTimeout) {
        this.connector = new Connector(source);
        this.requests = new Requests(source.address(), timer);
        this.commandTimeout = commandTimeout;
        this.clustered = source.isCluster();
        this.gate = new RedissonGate(connector, requests, timer);
    }

    /** Returns once a majority of the clients have opened or failed to, so that a frozen minority delays nothing. */
    static List<RedissonNode> start(List<? extends ClientSource> sources, Duration commandTimeout) {
        List<RedissonNode> nodes = sources.stream()
                .map(source -> new RedissonNode(source, commandTimeout))
                .toList();
        CountDownLatch majority = new CountDownLatch(nodes.size() / 2 + 1);
        nodes.forEach(node -> Requests.onSettled(node.connector.client(), (client, failure) -> majority.countDown()));
        try {
            majority.await(commandTimeout.plus(COLD_START).toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        return nodes;
    }

    Gate gate() {
        return gate;
    }

    @Override
    public String address() {
        return connector.address();
    }

    @Override
    public CompletableFuture<ScriptReply> run(ScriptCall call) {
        Requests.Request<ScriptReply> request = requests.start(call.deadlineNanos());
        if (request.outcome().isDone()) {
            return request.outcome();
        }
        if (clustered) {
            new ClusterCall(call, request, timer, address()).start(connector, commandTimeout);
        } else {
            lanes.computeIfAbsent(call.replicaAcks(), acks -> new ScriptLane(connector, acks, commandTimeout))
                    .add(call, request);
        }
        return request.outcome();
    }

    @Override
    public void subscribe(String channel, Subscriber subscriber) {
        Subscription subscription = new Subscription(connector, timer, channel, subscriber);
        subscriptions.add(subscription);
        timer.at(timer.nanoTime(), subscription::start);
    }

    @Override
    public void close() {
        requests.close();
        timer.close();
        subscriptions.forEach(Subscription::close);
        connector.close();
    }
}
