package redis.clients.jedis;

/** Stands for another version of a library that the rig has too. */
public final class HostAndPort {
    public static void onlyInThisVersion() {}
}
