package io.holdfast.bench.cli;

import io.holdfast.cli.support.BadInput;
import io.holdfast.internal.util.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps other processes' runs out of an output folder, where each would overwrite the other's cells. It ends with its process. */
final class FolderLock {
    private static final String FILE = ".lock";

    private FolderLock() {}

    static Closeable take(Path folder) throws IOException {
        FileChannel channel =
                FileChannel.open(folder.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new BadInput("Another run is writing to " + Text.quote(folder.toString())
                    + ". Wait for it to end, or choose another folder with --out.");
        }
        return channel;
    }
}
