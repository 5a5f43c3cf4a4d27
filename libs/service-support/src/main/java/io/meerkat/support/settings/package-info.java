/** The settings that all services share, and how a service refuses to start. */
@NullMarked
package io.meerkat.support.settings;

import org.jspecify.annotations.NullMarked;
