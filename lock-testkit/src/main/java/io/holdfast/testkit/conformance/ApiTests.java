package io.holdfast.testkit.conformance;

/** The tests that need no particular store. {@link BackendConformance} and every layout of Redis run them. */
interface ApiTests
        extends OneHolder,
                RisingTokens,
                NoDeadlock,
                Leases,
                OthersUntouched,
                LossIsTold,
                NoOrphans,
                BusyIsNotDown,
                Ownership,
                Abandonment,
                CallingStyles,
                Oversight,
                LongHolds,
                MinimumHolds,
                Elections,
                ClientLifecycle,
                UnusualInput,
                EveryKind {}
