package io.meerkat.formats.input;

import java.util.List;

/**
 * What came of reading some data.
 *
 * @param rows how many readings it gave
 * @param invalidValues how many values {@code valid} set to missing
 * @param warnings sentences for the user about what was assumed, passed over or set to missing
 */
public record InputReport(long rows, long invalidValues, List<String> warnings) {}
