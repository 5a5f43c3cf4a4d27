package io.meerkat.engine;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A time in which a rule stays quiet.
 *
 * @param rule the rule's name
 * @param key the one key that is muted, or null for the whole rule
 * @param until when it ends
 */
public record MuteView(String rule, @Nullable String key, Instant until) {}
