package io.holdfast.bench.results;

import java.util.regex.Pattern;

/** Results are made to be published, so messages lose the folders of the machine that made them. */
public final class LocalDetails {
    /** The folders of an absolute path, but neither the slashes of a URI nor those of "host/127.0.0.1". */
    private static final Pattern FOLDERS = Pattern.compile("(?<![\\w/.])(?:/[\\w.@+-]+)+/(?=[\\w.@+-])");

    private LocalDetails() {}

    public static String removeFrom(String message) {
        return FOLDERS.matcher(message).replaceAll(".../");
    }
}
