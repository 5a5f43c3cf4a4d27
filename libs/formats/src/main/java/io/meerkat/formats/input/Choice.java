package io.meerkat.formats.input;

import java.util.List;
import java.util.Map;

/**
 * What a guess has settled on for one part of an input.
 *
 * @param settings the properties that it gives the input
 * @param others further settings that fit the sample, each of which could stand in place of these
 * @param doubts sentences that say what the sample leaves open
 */
record Choice(Map<String, Object> settings, List<Map<String, Object>> others, List<String> doubts) {
    static final Choice NONE = certain(Map.of());

    static Choice certain(Map<String, Object> settings) {
        return new Choice(settings, List.of(), List.of());
    }
}
