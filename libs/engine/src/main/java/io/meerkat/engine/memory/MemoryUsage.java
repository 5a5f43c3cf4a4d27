package io.meerkat.engine.memory;

import io.meerkat.messages.LogRecord;
import java.util.Map;

/**
 * What an engine holds, in estimated bytes. An event that several rules hold counts for each, and once in the total.
 *
 * @param rules the state of each rule, with its part of the keys that it shares
 * @param other what belongs to no one rule, by kind
 * @param sheddings how often state has been shed to keep to the budget
 * @param passedOver how many log records made no sense or did not fit
 */
public record MemoryUsage(
        LogRecord.Budget limits,
        long bytes,
        Map<String, Long> rules,
        Map<String, Long> other,
        long sheddings,
        long passedOver) {}
