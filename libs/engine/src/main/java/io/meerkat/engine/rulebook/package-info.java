/**
 * The rules in force, and the changes that people make to them.
 *
 * <p>Start with {@link Rulebook}, which creates, replaces and removes a handler for each definition in the log.
 * {@link OperatorCommands} acknowledges, mutes and retires. {@link OwnAlarms} has the built-in rules that raise
 * Meerkat's own troubles as alarms.
 */
@NullMarked
package io.meerkat.engine.rulebook;

import org.jspecify.annotations.NullMarked;
