package io.meerkat.bus.protocol;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Messages that a reader has passed, ever further back, so that it can find the cut in a shortened stream without
 * reading the stream from its start. For each size of block it holds the first message of the last two blocks.
 */
record ReadTrail(List<ReadAnchor> anchors) {
    private static final List<Long> BLOCKS = List.of(16L, 256L, 4_096L, 65_536L);

    ReadTrail {
        if (anchors.size() != 2 * BLOCKS.size()) {
            throw new IllegalArgumentException("a trail has " + 2 * BLOCKS.size() + " anchors, not " + anchors.size());
        }
    }

    static ReadTrail from(ReadAnchor first) {
        return new ReadTrail(Collections.nCopies(2 * BLOCKS.size(), first));
    }

    ReadTrail passing(ReadAnchor next) {
        if (isInNewestBlock(next, 0)) {
            return this;
        }
        var passed = new ArrayList<>(anchors);
        for (int size = 0; size < BLOCKS.size() && !isInNewestBlock(next, size); size++) {
            passed.set(2 * size + 1, passed.get(2 * size));
            passed.set(2 * size, next);
        }
        return new ReadTrail(passed);
    }

    private boolean isInNewestBlock(ReadAnchor anchor, int size) {
        return anchor.offset() / BLOCKS.get(size) == anchors.get(2 * size).offset() / BLOCKS.get(size);
    }

    Optional<ReadAnchor> lastBefore(long offset) {
        return anchors.stream()
                .filter(anchor -> anchor.offset() < offset)
                .max(Comparator.comparing(ReadAnchor::offset));
    }

    static ReadTrail parse(String text) {
        return new ReadTrail(
                Stream.of(text.split(",", -1)).map(ReadAnchor::parse).toList());
    }

    String text() {
        return anchors.stream().map(ReadAnchor::text).collect(joining(","));
    }
}
