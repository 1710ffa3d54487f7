package io.holdfast.lettuce;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;

/** From version 7, Lettuce moves a connection to another socket when a server asks it to. Version 6 has no such thing. */
final class MaintenanceNotices {
    private MaintenanceNotices() {}

    static ClientOptions.Builder off(ClientOptions.Builder options) {
        try {
            return options.maintNotificationsConfig(MaintNotificationsConfig.disabled());
        } catch (NoClassDefFoundError lettuce6) {
            return options;
        }
    }
}
