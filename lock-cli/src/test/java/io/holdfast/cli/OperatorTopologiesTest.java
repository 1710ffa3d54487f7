package io.holdfast.cli;

import static io.holdfast.cli.Operator.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockPath;
import io.holdfast.cli.Operator.Result;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.SlotMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Servers are slow to start, so each test takes one deployment from health through several faults. */
@Execution(ExecutionMode.CONCURRENT)
class OperatorTopologiesTest {

    @Test
    void sentinel() throws Exception {
        try (Deployment redis = Deployment.start(Layout.MASTER_REPLICA, "requirepass pw")) {
            String sentinels = String.join(",", redis.uris());
            Operator operator = Operator.at(sentinels, "--sentinel", Deployment.MASTER_NAME)
                    .withVariable("HOLDFAST_REDIS_PASSWORD", "pw");
            try (LockClient locks = Operator.client(redis.topology("default", "pw"), "lock:")) {
                listsAndReleases(operator, locks);
            }
            assertThat(Operator.at(redis.uris().get(0))
                            .withVariable("HOLDFAST_REDIS_PASSWORD", "pw")
                            .run("locks")
                            .expect(2)
                            .err())
                    .contains("is a Sentinel", "--sentinel");
            assertThat(Operator.at(sentinels, "--sentinel", "mymaster")
                            .run("locks")
                            .expect(2)
                            .err())
                    .contains("\"mymaster\"", "They watch \"holdfast\"");
            assertThat(Operator.at(redis.master().uri("default", "pw"), "--sentinel", "holdfast")
                            .run("locks")
                            .expect(2)
                            .err())
                    .contains("is not a Sentinel");
            RedisServer replica = redis.replicas().get(0);
            assertThat(Operator.at(replica.uri("default", "pw"))
                            .run("locks")
                            .expect(2)
                            .err())
                    .contains("is a replica");

            operator.doctor()
                    .expect(0)
                    .expectOnly("sentinels", "ok")
                    .expectOnly("replicas", "ok", "Replicas online: 2", "Acks follow");
            operator.doctor("--replica-acks", "1").expectOnly("replicas", "warn", "Leave withReplicaAcks unset");
            operator.doctor("--replica-acks", "2").expectOnly("replicas", "ok").expectOnly("clocks", "ok");
            operator.doctor("--replica-acks", "3").expect(1).expectOnly("replicas", "fail", "No lock can be granted");
            assertThat(redis.master().callList("KEYS", "*doctor*")).isEmpty();

            redis.holdReplication(replica);
            operator.doctor("--replica-acks", "2").expect(1).expectOnly("replicas", "fail", "1 confirmed");
            operator.doctor().expect(0).expectOnly("replicas", "warn", "1 confirmed", "delays grants");

            replica.call("ACL", "SETUSER", "default", "resetpass", ">other");
            redis.sentinels().get(0).call("SENTINEL", "SET", Deployment.MASTER_NAME, "quorum", "4");
            redis.sentinels().get(1).kill();
            Result ill = operator.doctor()
                    .expect(1)
                    .expectOne("servers", "fail", "replica refused the login", ":" + replica.port());
            assertThat(ill.findings("sentinels"))
                    .anyMatch(finding -> finding.startsWith("warn: There can be no failover"))
                    .anyMatch(finding -> finding.startsWith("warn: The Sentinel cannot be reached"));

            redis.sentinels().get(0).kill();
            redis.sentinels().get(2).call("ACL", "SETUSER", "default", "resetpass", ">own");
            assertThat(operator.run("locks").expect(3).err()).contains("HOLDFAST_SENTINEL_PASSWORD");
            operator.withVariable("HOLDFAST_SENTINEL_PASSWORD", "own")
                    .run("locks")
                    .expect(0);
        }
    }

    @Test
    void cluster() throws Exception {
        try (Deployment redis = Deployment.start(Layout.CLUSTER)) {
            String seed = redis.replicas().get(0).uri();
            Operator operator = Operator.at(seed, "--cluster");
            try (LockClient locks = Operator.client(redis.topology(), "lock:")) {
                listsAndReleases(operator, locks);
            }
            assertThat(Operator.at(redis.master().uri()).run("locks").expect(2).err())
                    .contains("Add --cluster");

            operator.doctor()
                    .expect(0)
                    .expectOnly("slots", "ok")
                    .expectOnly("pubsub", "ok")
                    .expectOnly("replicas", "ok");
            List<String> rules = Operator.documentedRules();
            redis.servers().forEach(server -> server.call(Operator.setUser("app", rules, "+cluster|slots", "+asking")));
            Operator app = operator.with("--user", "app").withVariable("HOLDFAST_REDIS_PASSWORD", "secret");
            app.doctor("--replica-acks", "1").expect(0).expectOnly("acl", "ok").expectOnly("replicas", "ok");
            redis.master().call("ACL", "SETUSER", "app", "-wait");
            app.doctor().expect(1).expectOne("acl", "fail", "lacks +wait.");
            redis.master().call("ACL", "SETUSER", "app", "+wait");
            operator.doctor("--replica-acks", "1", "--prefix", "{app}:")
                    .expect(0)
                    .expectOnly("writes", "ok");

            RedisServer last = redis.masters().get(2);
            RedisServer replica = redis.replicas().get(1);
            last.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
            last.call("CONFIG", "SET", "maxmemory", "1gb");
            replica.call("ACL", "SETUSER", "app", "-asking");
            app.doctor()
                    .expect(1)
                    .expectOne("eviction", "fail", "[\"127.0.0.1:" + last.port() + "\"]")
                    .expectOne("acl", "fail", "lacks +asking.", ":" + replica.port());

            redis.masterOf("lock:{m}1").call("HSET", "lock:{m}1", "someone", "1");
            redis.masterOf("lock:{m}1").call("HSET", "lock:{m}2", "someone", "1");
            SlotMigration migration = redis.beginMigration("lock:{m}1");
            migration.move("lock:{m}1");
            assertThat(operator.run("locks").expect(0).names()).containsExactly("{m}1", "{m}2");
            migration.finish();

            migration.source().kill();
            Result partial = operator.run("locks").expect(4);
            assertThat(partial.names()).containsExactly("{m}1", "{m}2");
            assertThat(partial.err()).contains(":" + migration.source().port(), "incomplete: 2 of 3");
            operator.doctor().expect(1).expectOne("servers", "fail", "master cannot be reached");
        }
    }

    @Test
    void redlock() throws Exception {
        try (Deployment redis = Deployment.start(Layout.FIVE_MASTER)) {
            Operator operator = Operator.at(String.join(",", redis.uris()), "--redlock");
            List<RedisServer> masters = redis.masters();
            try (LockClient locks = Operator.client(redis.topology(), "lock:")) {
                listsAndReleases(operator, locks);
            }
            operator.doctor()
                    .expect(0)
                    .expectOnly("persistence", "ok")
                    .expectOnly("replicas", "ok")
                    .expectOnly("independence", "warn", "share a host");

            Operator split = operator.with("--prefix", "split:");
            // One acquisition, which has a token of its own on the third master.
            for (int at = 0; at < 4; at++) {
                masters.get(at).call("HSET", "split:job", "hf1:a:" + at, "x " + (at == 2 ? 9 : 7) + " 1 12@h");
                masters.get(at).call("EXPIRE", "split:job", (at + 1) * 3600 + 1800);
            }
            assertThat(split.run("locks").rows()).singleElement().satisfies(row -> {
                assertThat(row).startsWith("job", "exclusive", "7").endsWith("4/5", "-", "-");
                assertThat(row.get(6)).startsWith("2h");
            });

            // Two readers of one process, and what another has left behind.
            for (int at = 0; at < 4; at++) {
                String first = "s " + (at < 3 ? 10 : 11) + " 1 12@h";
                String second = "s " + (at > 0 ? 20 : 21) + " 1 12@h";
                masters.get(at).call("HSET", "read:job", "hf1:a:" + at, first, "hf1:b:" + at, second);
            }
            masters.get(4).call("HSET", "read:job", "hf1:c:1", "s 12 1 13@h");
            assertThat(operator.run("locks", "--prefix", "read:").rows())
                    .map(row -> row.get(2) + " " + row.get(8))
                    .containsExactly("10 4/5", "12 1/5", "20 4/5");

            masters.get(3).kill();
            masters.get(4).kill();
            assertThat(split.run("locks").expect(0).rows().get(0)).endsWith("3/5", "-", "-");
            split.release("job", 7).expect(0);
            operator.doctor()
                    .expect(4)
                    .expectOne("eviction", "ok", ":" + masters.get(0).port());
            masters.get(2).kill();
            assertThat(split.run("locks", "--json").expect(4).json().get("unread"))
                    .hasSize(3);
            assertThat(split.release("job", 9).expect(3).err()).contains("2 of 5");
        }
    }

    @Test
    void redlockMastersThatDependOnEachOtherFail() {
        try (RedisServer master = RedisServer.start();
                FaultProxy alias = FaultProxy.to(master.port());
                RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + master.port());
                RedisServer node = RedisServer.startOneNodeCluster();
                RedisServer other = RedisServer.start()) {
            Operator operator = Operator.at(
                    String.join(",", master.uri(), alias.uri(), replica.uri(), node.uri(), other.uri()), "--redlock");

            assertThat(operator.doctor().expect(1).findings("independence"))
                    .satisfiesExactly(
                            twins -> assertThat(twins).startsWith("fail").contains("same server", ":" + alias.port()),
                            copy -> assertThat(copy)
                                    .startsWith("fail: This is a replica of 127.0.0.1:" + master.port()),
                            shard -> assertThat(shard).startsWith("fail: This is a node of a Redis Cluster"),
                            neighbour -> assertThat(neighbour).startsWith("warn"));
            assertThat(operator.run("locks").expect(2).err()).contains("not a Redlock master");
            assertThat(Operator.at(other.uri(), "--cluster")
                            .run("locks")
                            .expect(2)
                            .err())
                    .contains("not in cluster mode");

            node.call("CLUSTER", "DELSLOTS", 5);
            Operator.at(node.uri(), "--cluster").doctor().expect(1).expectOnly("slots", "fail", ": 1.");
        }
    }

    private static void listsAndReleases(Operator operator, LockClient locks) throws InterruptedException {
        List<String> names =
                IntStream.range(10, 22).mapToObj(number -> "job:" + number).toList();
        List<LockHandle> jobs = new ArrayList<>();
        for (String name : names) {
            jobs.add(locks.lock(name).acquire(PATIENCE));
        }
        LockPath path = LockPath.of("stock", "north");
        LockHandle reader = locks.readWriteLock(path).read().acquire(PATIENCE);
        long token = reader.token();

        // A Redlock master outside the majority may be a moment behind.
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(operator.run("locks").expect(0).names())
                        .startsWith(names.toArray(String[]::new))
                        .endsWith("stock", "stock/north")
                        .hasSize(14));
        operator.release("stock/north", 1).expect(1);
        assertThat(locks.inspect(path)).isPresent();
        operator.release("stock/north", token).expect(0);
        assertThat(operator.run("locks", "--json").json().get("complete").asBoolean())
                .isTrue();
        assertThat(locks.inspect(path)).isEmpty();
        jobs.forEach(LockHandle::close);
        // It reports the forced release, and frees the parent.
        reader.closeAsync().exceptionally(removed -> null).join();
    }
}
