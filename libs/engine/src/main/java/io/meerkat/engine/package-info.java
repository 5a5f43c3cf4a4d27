/**
 * The rule engine: a deterministic function from the log to composite events.
 *
 * <p>Start with {@link Engine#apply}. An event goes through {@link EventIntake} to the {@code dispatch} package, which
 * delivers it to the handlers in {@code alarm} and {@code pattern}. {@link EngineState} lists the components,
 * {@link EngineSnapshots} stores them, and {@link Inspector} answers questions about them.
 */
@NullMarked
package io.meerkat.engine;

import org.jspecify.annotations.NullMarked;
