/** What every service is built on. Start with {@link io.meerkat.support.MeerkatService}. */
@NullMarked
package io.meerkat.support;

import org.jspecify.annotations.NullMarked;
