/** What every service is built on. Start with {@link io.meerkat.service.MeerkatService}. */
@NullMarked
package io.meerkat.service;

import org.jspecify.annotations.NullMarked;
