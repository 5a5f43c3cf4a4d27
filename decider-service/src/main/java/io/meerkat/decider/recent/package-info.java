/** What each source has lately sent. It is for people to look at: no decision reads it, and nothing stores it. */
@NullMarked
package io.meerkat.decider.recent;

import org.jspecify.annotations.NullMarked;
