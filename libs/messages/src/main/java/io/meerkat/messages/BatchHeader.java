package io.meerkat.messages;

/**
 * Numbers the items of a message within all that one sender has sent, so that a reader notices when some were lost.
 *
 * @param sender unique to one run of one process
 * @param first the number of the message's first item
 * @param oldest the number of the oldest item that the sender could still send again
 */
public record BatchHeader(String sender, long first, long oldest) {}
