/** The settings that all services share, and how a service refuses to start. */
@NullMarked
package io.meerkat.service.settings;

import org.jspecify.annotations.NullMarked;
