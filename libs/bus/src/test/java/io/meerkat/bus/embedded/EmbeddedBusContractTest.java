package io.meerkat.bus.embedded;

import io.meerkat.bus.Bus;
import io.meerkat.bus.BusContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBusContractTest extends BusContract {
    @TempDir
    Path folder;

    @Override
    protected Bus connect(String site, long retentionBytes) {
        return EmbeddedBus.open(folder.resolve(site), new EmbeddedBus.Options(SEGMENT_BYTES, retentionBytes, true));
    }

    @Override
    protected void deleteLog() throws IOException {
        Files.move(folder.resolve("home/log"), folder.resolve("discarded"));
    }
}
