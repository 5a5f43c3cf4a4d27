package io.meerkat.formats.document;

import io.meerkat.formats.Limits;

/**
 * Estimates the memory of a document that is read whole, and enforces its limit. A tiny value takes thirty times the
 * size of its text.
 */
final class DocumentMeter {
    private static final int VALUE_BYTES = 120;

    private final Limits limits;
    private long bytes;

    DocumentMeter(Limits limits) {
        this.limits = limits;
    }

    void addValue() {
        addText(VALUE_BYTES);
    }

    void addText(int characters) {
        bytes += characters;
        if (bytes > limits.memoryBytes()) {
            throw limits.tooMuchMemory("send a smaller document");
        }
    }
}
