package io.meerkat.bus.rabbit;

import io.meerkat.bus.protocol.Source;
import java.io.IOException;
import java.time.Duration;

/** Reads one topic's stream. */
record StreamSource(Link link, Topology stream, Duration silence) implements Source {
    @Override
    public String name() {
        return stream.name();
    }

    /** The broker's own bookkeeping takes one offset at the start of each segment. */
    @Override
    public int stride() {
        return 2;
    }

    @Override
    public Duration patience() {
        return silence.dividedBy(5);
    }

    @Override
    public Feed from(long offset) throws IOException {
        return open(offset);
    }

    @Override
    public Feed nearEnd() throws IOException {
        return open("last");
    }

    private Feed open(Object start) throws IOException {
        try {
            return StreamFeed.open(link, stream, start);
        } catch (IOException e) {
            throw new IOException(link.where() + ": " + Link.describe(e), e);
        }
    }
}
