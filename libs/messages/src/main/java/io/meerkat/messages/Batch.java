package io.meerkat.messages;

/** A message of numbered items, which its sender keeps until every reader has acknowledged them. */
public interface Batch {
    BatchHeader header();

    int size();
}
