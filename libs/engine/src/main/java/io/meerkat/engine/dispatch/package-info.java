/**
 * Delivers each event to the rules and keys that it can affect, in order, and fires their deadlines.
 *
 * <p>Start with {@link EventDispatcher}. An event follows the {@link Route} of its type to each {@link Partition}, a
 * group of rules that see the same events. There it updates one {@link ClockedKey}, and the {@link Matcher} picks the
 * rules that must see it. {@link Timers} orders the keys' deadlines.
 */
@NullMarked
package io.meerkat.engine.dispatch;

import org.jspecify.annotations.NullMarked;
