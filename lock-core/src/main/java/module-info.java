/** The lock's API and the SPI of its backends. The other packages are open only to Holdfast's own modules. */
@SuppressWarnings("module") // Those modules are built after this one, so the compiler cannot find them.
module io.holdfast {
    requires static com.google.errorprone.annotations;
    requires static transitive org.jspecify;
    requires org.slf4j;

    exports io.holdfast;
    exports io.holdfast.spi;
    exports io.holdfast.internal to
            io.holdfast.jedis,
            io.holdfast.lettuce,
            io.holdfast.redisson;
    exports io.holdfast.internal.node to
            io.holdfast.jedis,
            io.holdfast.lettuce,
            io.holdfast.redisson,
            io.holdfast.testkit;
    exports io.holdfast.internal.scope to
            io.holdfast.kotlin,
            io.holdfast.reactor,
            io.holdfast.spring;
    exports io.holdfast.internal.transport to
            io.holdfast.jedis,
            io.holdfast.lettuce,
            io.holdfast.redisson;
    exports io.holdfast.internal.transport.connection to
            io.holdfast.jedis,
            io.holdfast.lettuce,
            io.holdfast.redisson;
    exports io.holdfast.internal.util to
            io.holdfast.jdbc,
            io.holdfast.jedis,
            io.holdfast.lettuce,
            io.holdfast.reactor,
            io.holdfast.redisson,
            io.holdfast.spring;
}
