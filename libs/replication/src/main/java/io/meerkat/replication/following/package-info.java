/**
 * Runs replicated state machines on the bus. Start with {@link io.meerkat.replication.following.StateMachine}, which is
 * the contract, and {@link io.meerkat.replication.following.Follower}, which hosts one.
 */
@NullMarked
package io.meerkat.replication.following;

import org.jspecify.annotations.NullMarked;
